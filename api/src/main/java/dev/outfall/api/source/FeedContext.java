package dev.outfall.api.source;

import dev.outfall.api.connector.Location;
import org.apache.spark.sql.types.StructType;

/** What the engine gives a source to read for one flow. */
public interface FeedContext {
  /** Returns the declared or inferred columns, which every slice must have. */
  StructType columns();

  /** Returns a folder that belongs to this feed and lasts as long as the flow's checkpoint. */
  Location state();

  /** Tells whether to follow new input. If not, the feed ends with what was there at its start. */
  boolean continuous();

  /** Tells the user something that is no reason to stop. A repeated message is shown once. */
  void warn(String message);
}
