package dev.outfall.formats.partition;

import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Rows;
import dev.outfall.api.row.Values;
import dev.outfall.formats.encode.Selection;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.function.Predicate;

/**
 * Cuts rows into runs of neighbours that have equal partition values, so that sorted rows need one
 * open file at a time. With no partition columns, all rows are one run.
 *
 * <pre>{@code
 * while (runs.nextRun()) {
 *   // runs.row() is the run's first row: take the partition values from it.
 *   while (runs.next()) {
 *     write(runs.row());
 *   }
 * }
 * }</pre>
 */
public final class PartitionRuns implements Rows {
  private enum State {
    BEFORE_ROWS,
    AT_FIRST_OF_RUN,
    INSIDE_RUN,
    AT_FIRST_OF_NEXT_RUN,
    AFTER_ROWS
  }

  private final Rows rows;
  private final Selection partition;
  private Predicate<Values> inRun = row -> true;
  private State state = State.BEFORE_ROWS;

  /**
   * Starts before the first run.
   *
   * @param partition columns that are not nested
   */
  public PartitionRuns(Rows rows, Selection partition) {
    this.rows = rows;
    this.partition = partition;
  }

  /** Moves to the next run, once {@link #next} has ended this one. Returns false at the end. */
  public boolean nextRun() throws IOException {
    if (state == State.AT_FIRST_OF_RUN || state == State.INSIDE_RUN) {
      throw new IllegalStateException("Cannot leave a run that may have more rows");
    }
    if (state == State.AFTER_ROWS || (state == State.BEFORE_ROWS && !rows.next())) {
      state = State.AFTER_ROWS;
      return false;
    }
    inRun = samePartitionAs(rows.row(), partition);
    state = State.AT_FIRST_OF_RUN;
    return true;
  }

  /** Moves to the run's next row, its first included, or returns false at the run's end. */
  @Override
  public boolean next() throws IOException {
    if (state == State.AT_FIRST_OF_RUN) {
      state = State.INSIDE_RUN;
    } else if (state == State.INSIDE_RUN) {
      if (!rows.next()) {
        state = State.AFTER_ROWS;
      } else if (!inRun.test(rows.row())) {
        state = State.AT_FIRST_OF_NEXT_RUN;
      }
    }
    return state == State.INSIDE_RUN;
  }

  @Override
  public Values row() {
    return rows.row();
  }

  @Override
  public boolean isDelete() {
    return rows.isDelete();
  }

  @Override
  public long ordinal() {
    return rows.ordinal();
  }

  @Override
  public String id() {
    return rows.id();
  }

  @Override
  public void reject(String reason) throws IOException {
    rows.reject(reason);
  }

  /** Returns a test for rows with this row's partition values, which it copies. */
  public static Predicate<Values> samePartitionAs(Values first, Selection partition) {
    Predicate<Values> same = row -> true;
    for (int index : partition.positions()) {
      same = same.and(sameAs(first, index, Kind.of(partition.row().apply(index).dataType())));
    }
    return same;
  }

  private static Predicate<Values> sameAs(Values first, int index, Kind kind) {
    if (first.isNull(index)) {
      return row -> row.isNull(index);
    }
    Predicate<Values> equal = equalTo(first, index, kind);
    return row -> !row.isNull(index) && equal.test(row);
  }

  private static Predicate<Values> equalTo(Values first, int index, Kind kind) {
    return switch (kind) {
      case BOOLEAN -> {
        boolean value = first.getBoolean(index);
        yield row -> row.getBoolean(index) == value;
      }
      case FLOAT, DOUBLE -> {
        double value = first.getDouble(index);
        yield row -> Double.compare(row.getDouble(index), value) == 0;
      }
      case DECIMAL -> {
        BigDecimal value = first.getDecimal(index);
        yield row -> row.getDecimal(index).compareTo(value) == 0;
      }
      case STRING, BINARY -> {
        Bytes bytes = first.getBytes(index);
        byte[] value = Arrays.copyOfRange(bytes.array(), bytes.offset(), end(bytes));
        yield row -> {
          Bytes other = row.getBytes(index);
          return Arrays.equals(value, 0, value.length, other.array(), other.offset(), end(other));
        };
      }
      case ARRAY, MAP, STRUCT ->
          throw new IllegalArgumentException("Cannot partition by a nested type: " + kind);
      default -> {
        long value = first.getLong(index);
        yield row -> row.getLong(index) == value;
      }
    };
  }

  private static int end(Bytes bytes) {
    return bytes.offset() + bytes.length();
  }
}
