package dev.outfall.connector.file.source;

import dev.outfall.api.connector.Location;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.SnapshotSource;
import java.io.IOException;
import java.time.Duration;
import org.apache.spark.sql.types.StructType;

/**
 * Files that together are a table, which is read whole.
 *
 * @param reading says how they are decoded, since other options make other rows of the same files
 */
record FileSnapshot(FileSource files, String reading, Duration refresh) implements SnapshotSource {
  @Override
  public String identity() {
    return "snapshots of " + files.identity();
  }

  @Override
  public boolean covers(Location location) {
    return files.covers(location);
  }

  @Override
  public StructType inferColumns() throws IOException {
    return files.inferColumns();
  }

  @Override
  public Feed open(FeedContext context) {
    return new SnapshotFeed(files, reading, context);
  }
}
