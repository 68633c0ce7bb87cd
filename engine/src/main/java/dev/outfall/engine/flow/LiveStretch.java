package dev.outfall.engine.flow;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.connector.Location;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.LiveFeed;
import dev.outfall.api.source.LiveReader;
import dev.outfall.api.source.LiveSplit;
import dev.outfall.api.source.Split;
import dev.outfall.api.source.SplitReader;
import dev.outfall.engine.RunContext;
import dev.outfall.engine.spark.SliceRows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CollectionAccumulator;

/**
 * What arrives in a source within some seconds. Each row passes through the query and on to the
 * sink on the thread that read it, and only afterwards is it known where the stretch ends.
 */
final class LiveStretch implements Stretch {
  /** Rows wait for a moment between two stretches; after a crash, the last one is sent again. */
  private static final Duration LENGTH = Duration.ofSeconds(10);

  private static final Duration STOP_CHECK = Duration.ofMillis(100);
  private static final ThreadLocal<Supplier<String>> LAST_RECORD = new ThreadLocal<>();

  private final LiveFeed feed;
  private final List<Split> splits = new ArrayList<>();
  private final CollectionAccumulator<String> ends;

  /**
   * Shares out what comes after a position.
   *
   * @param input the source's place among the flow's inputs
   * @param stop a file whose existence ends the stretch early
   */
  LiveStretch(LiveFeed feed, String from, int input, Location stop, RunContext run)
      throws Exception {
    this.feed = feed;
    this.ends = run.spark().sparkContext().collectionAccumulator();
    for (LiveSplit split : feed.follow(from, run.plan().liveTasks())) {
      splits.add(new Followed(split, input, stop, ends));
    }
  }

  /** Names the record from which this thread's current row was computed. */
  static String lastRecord() {
    return requireNonNull(LAST_RECORD.get()).get();
  }

  @Override
  public SliceRows rows(SparkSession spark, StructType columns, SourceWatch watch) {
    return SliceRows.ofTasks(spark, splits, columns, watch);
  }

  @Override
  public String end() throws Exception {
    if (ends.value().size() != splits.size()) {
      throw new AssertionError("Cannot tell where a stretch ends: " + ends.value());
    }
    return feed.reached(List.copyOf(ends.value()));
  }

  private record Followed(
      LiveSplit split, int input, Location stop, CollectionAccumulator<String> ends)
      implements Split {
    @Override
    public long size() {
      return 0;
    }

    @Override
    public SplitReader open(Consumer<String> warnings) throws Exception {
      LiveReader reader = split.open(warnings, new Deadline(stop));
      LAST_RECORD.set(() -> input + "-" + reader.recordId());
      return new SplitReader() {
        @Override
        public boolean next(RowBuilder row) throws Exception {
          boolean more = reader.next(row);
          if (!more) {
            ends.add(reader.end());
          }
          return more;
        }

        @Override
        public void close() throws Exception {
          LAST_RECORD.remove();
          reader.close();
        }
      };
    }
  }

  private static final class Deadline implements BooleanSupplier {
    private final Location stop;
    private final TaskContext task = TaskContext.get();
    private long nextCheck = System.nanoTime();
    private long end = nextCheck + LENGTH.toNanos();

    Deadline(Location stop) {
      this.stop = stop;
    }

    @Override
    public boolean getAsBoolean() {
      long now = System.nanoTime();
      if (now - nextCheck >= 0) {
        nextCheck = now + STOP_CHECK.toNanos();
        try {
          end = task.isInterrupted() || stop.exists() ? now : end;
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
      return now - end >= 0;
    }
  }
}
