package dev.outfall.engine.spark;

import dev.outfall.engine.outbox.CopiedRow;
import dev.outfall.engine.outbox.EncodedRows;
import java.io.IOException;
import java.io.Serializable;
import java.util.Iterator;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** Reads a query's rows in their binary form, with no conversion to {@link Row} objects. */
public final class Frames {
  /** What a task does with its rows. */
  @FunctionalInterface
  public interface Task<T> extends Serializable {
    Iterator<T> run(EncodedRows rows) throws IOException;
  }

  /** Makes, once in each task, the function that is applied to each of its rows. */
  @FunctionalInterface
  public interface RowMapper<T> extends Serializable {
    Function<CopiedRow, T> create();
  }

  private Frames() {}

  public static <T> JavaRDD<T> mapRows(Dataset<Row> frame, RowMapper<T> mapper) {
    StructType columns = frame.schema();
    return map(
        frame,
        rows -> {
          CopiedRow row = new CopiedRow(columns);
          Function<CopiedRow, T> function = mapper.create();
          return Stream.generate(rows::next)
              .takeWhile(more -> more)
              .map(more -> function.apply(row.from(rows)))
              .iterator();
        });
  }

  public static <T> JavaRDD<T> map(Dataset<Row> frame, Task<T> task) {
    StructType columns = frame.schema();
    return internalRows(frame).mapPartitions(rows -> task.run(new Encoded(rows, columns)));
  }

  /** Computes every row and keeps none, which is what lets a stateful query commit its state. */
  public static void drain(Dataset<Row> frame) {
    internalRows(frame).count();
  }

  /** Returns how many tasks compute the rows. */
  public static int parts(Dataset<Row> frame) {
    return internalRows(frame).getNumPartitions();
  }

  /**
   * Tells whether rows move between tasks on their way, which delays them and loses their order.
   */
  public static boolean shuffles(Dataset<Row> frame) {
    return shuffles(internalRows(frame).rdd());
  }

  private static boolean shuffles(RDD<?> rows) {
    return rows.dependencies()
        .exists(input -> input instanceof ShuffleDependency || shuffles(input.rdd()));
  }

  static JavaRDD<InternalRow> internalRows(Dataset<Row> frame) {
    return frame.queryExecution().toRdd().toJavaRDD();
  }

  private static final class Encoded implements EncodedRows {
    private final Iterator<InternalRow> rows;
    private final StructType columns;
    private @Nullable UnsafeProjection projection;
    private UnsafeRow row = new UnsafeRow(0);

    Encoded(Iterator<InternalRow> rows, StructType columns) {
      this.rows = rows;
      this.columns = columns;
    }

    @Override
    public boolean next() {
      if (!rows.hasNext()) {
        return false;
      }
      InternalRow next = rows.next();
      if (next instanceof UnsafeRow encoded) {
        row = encoded;
      } else {
        projection = projection == null ? UnsafeProjection.create(columns) : projection;
        row = projection.apply(next);
      }
      return true;
    }

    @Override
    public int size() {
      return row.getSizeInBytes();
    }

    @Override
    public void copyTo(byte[] target, int offset) {
      Objects.checkFromIndexSize(offset, size(), target.length);
      row.writeToMemory(target, Platform.BYTE_ARRAY_OFFSET + (long) offset);
    }
  }
}
