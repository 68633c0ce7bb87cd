package dev.outfall.api.table;

import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * One of a pipeline's tables, which any thread may read while its writer commits.
 *
 * <p>Rows come in the columns that are asked for, found by name: one that is not stored is null,
 * and a narrower type is widened. Their datasets belong to the session that the table was opened
 * with.
 */
public interface StoredTable {
  /**
   * The table as of one commit.
   *
   * @param table differs once the table is made anew
   */
  record Version(String table, long number) implements Serializable {}

  /** The rows that some commits added and removed. One row may be in both. */
  record Changes(Optional<Dataset<Row>> inserted, Optional<Dataset<Row>> deleted) {
    public static final Changes NONE = new Changes(Optional.empty(), Optional.empty());

    public boolean isEmpty() {
      return inserted.isEmpty() && deleted.isEmpty();
    }
  }

  /** Returns the latest version, unless the table is missing. */
  Optional<Version> latest() throws IOException;

  /** Returns the rows of a version, in no order. No job runs until they are used. */
  Dataset<Row> rows(long version, StructType columns) throws IOException;

  /**
   * Returns what the commits after one version, and up to another, changed. It reads only the log.
   */
  Changes changes(long after, long to, StructType columns) throws IOException;

  /**
   * Follows a table that takes no deletes, in batches of bounded size. A missing table has no input
   * yet.
   *
   * @param after the version whose rows are skipped; without one, the feed starts with all that the
   *     table holds
   */
  Feed appends(FeedContext context, OptionalLong after) throws IOException;

  /** Returns the oldest version that a feed needs, to read on from one of its positions. */
  long neededBy(String position);

  /**
   * Compacts small files and removes old ones, if either is due; otherwise it is quick and writes
   * nothing. It is called on the writer's thread, between its commits.
   *
   * @param needed this version and all later ones must stay readable, and so must the changes after
   *     it
   * @param retention how long every replaced version stays readable in any case
   */
  void maintain(long needed, Duration retention) throws IOException;
}
