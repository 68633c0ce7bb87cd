package dev.outfall.connector.spark;

import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.Slice;
import dev.outfall.api.source.SnapshotSource;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A data source that is read whole. Nothing tells whether it has changed, so each reading is a new
 * state.
 */
record SparkSnapshot(Loader loader, Duration refresh) implements SnapshotSource {
  @Override
  public String identity() {
    return loader.address().label();
  }

  @Override
  public StructType inferColumns() {
    return loader.load(loader.spark()).schema();
  }

  @Override
  public Feed open(FeedContext context) {
    return new Feed() {
      @Override
      public Optional<String> advance(@Nullable String from) {
        return Optional.of(UUID.randomUUID().toString());
      }

      @Override
      public Slice read(@Nullable String from, String to) {
        return loader.fit(loader.load(loader.spark()), context.columns());
      }
    };
  }
}
