package dev.outfall.connector.datagen;

import dev.outfall.api.RefusedException;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Hands out row numbers as they fall due. A position is the number of rows before it. */
final class DatagenFeed implements Feed {
  private static final long MIN_SPLIT_ROWS = 10_000;
  private static final long MAX_SPLITS = 256;

  private record Start(long position, long nanos) {}

  private final DatagenSource source;
  private final boolean continuous;
  private final LongSupplier nanoClock;
  private @Nullable Start start;
  private OptionalLong lag = OptionalLong.empty();

  DatagenFeed(DatagenSource source, boolean continuous, LongSupplier nanoClock) {
    this.source = source;
    this.continuous = continuous;
    this.nanoClock = nanoClock;
  }

  @Override
  public Optional<String> advance(@Nullable String from) {
    long done = position(from);
    long now = nanoClock.getAsLong();
    if (start == null) {
      start = new Start(done, now);
    }
    Schedule schedule = source.schedule();
    long due = schedule.due(start.position(), continuous, (now - start.nanos()) / 1e9);
    long waiting = Math.max(0, due - done);
    long taken = Math.min(waiting, schedule.rowsPerBatch());
    lag = OptionalLong.of(waiting - taken);
    return taken == 0 ? Optional.empty() : Optional.of(Long.toString(done + taken));
  }

  @Override
  public Slice read(@Nullable String from, String to) {
    long first = position(from);
    long end = position(to);
    if (end > source.schedule().rows()) {
      throw new RefusedException(
          "an unfinished batch ends at row " + end + ", past the source's new end",
          "restore 'rows' and the ends of the sequences for one run");
    }
    long splitRows = Math.max(MIN_SPLIT_ROWS, (end - first) / MAX_SPLITS + 1);
    List<RowRange> splits = new ArrayList<>();
    while (first < end) {
      long rows = Math.min(splitRows, end - first);
      splits.add(
          new RowRange(
              source.generator(), first, first + rows, rows * source.columns().defaultSize()));
      first += rows;
    }
    return new Slice.Splits(splits);
  }

  @Override
  public OptionalLong lagRows() {
    return lag;
  }

  private static long position(@Nullable String text) {
    return text == null ? 0 : Long.parseLong(text);
  }
}
