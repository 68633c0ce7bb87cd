package dev.outfall.api.source;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import org.apache.spark.sql.types.StructType;

/** One declared source. Its methods run on the driver. */
public interface Source {
  /**
   * Says what is read, with no secret in it. A flow's positions mean nothing once this changes, so
   * the engine then refuses to go on.
   */
  String identity();

  /**
   * Works out the columns of a source that declares none, writing nothing. The engine stores them
   * with the first batch, and does not ask again.
   *
   * @throws RefusedException if they cannot be worked out
   */
  StructType inferColumns() throws Exception;

  /** Tells whether files written at or below a location could become input, touching nothing. */
  default boolean covers(Location location) {
    return false;
  }

  /**
   * Tells whether rows sent to a sink's {@linkplain Terms#target target} would become input,
   * touching nothing.
   */
  default boolean reads(String target) {
    return false;
  }

  /**
   * Tells whether its rows are known to come in source order. If not, the engine looks at how Spark
   * reads each batch before it lets an upsert keep a key's last row.
   */
  default boolean vouchesForOrder() {
    return true;
  }

  /** Starts reading for one flow. Several flows may each have a feed at the same time. */
  Feed open(FeedContext context) throws Exception;
}
