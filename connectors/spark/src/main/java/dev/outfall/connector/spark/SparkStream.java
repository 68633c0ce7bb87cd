package dev.outfall.connector.spark;

import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.Slice;
import dev.outfall.api.source.Source;
import dev.outfall.connector.spark.internal.MicroBatches;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A streaming data source, whose offsets are the positions. */
record SparkStream(Loader loader, boolean commitsOffsets) implements Source {
  @Override
  public String identity() {
    return loader.address().label();
  }

  @Override
  public StructType inferColumns() {
    return loader.load(loader.spark()).schema();
  }

  @Override
  public boolean vouchesForOrder() {
    return false;
  }

  @Override
  public Feed open(FeedContext context) {
    MicroBatches batches =
        MicroBatches.open(
            loader.spark(),
            loader::load,
            new org.apache.hadoop.fs.Path(context.state().uri()).toString(),
            context.continuous());
    return new Feed() {
      @Override
      public Optional<String> advance(@Nullable String from) {
        if (commitsOffsets && from != null) {
          batches.commit(from);
        }
        return batches.next(from);
      }

      @Override
      public Slice read(@Nullable String from, String to) {
        return loader.fit(batches.between(from, to), context.columns());
      }

      @Override
      public void close() {
        batches.stop();
      }
    };
  }
}
