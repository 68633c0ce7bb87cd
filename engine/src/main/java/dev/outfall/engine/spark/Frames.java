package dev.outfall.engine.spark;

import dev.outfall.api.Identifiers;
import dev.outfall.engine.outbox.CopiedRow;
import dev.outfall.engine.outbox.EncodedRows;
import dev.outfall.engine.outbox.Role;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.datasources.FileScanRDD;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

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

  /** Runs a task over each part of the rows, whose last column may be their {@link Role}. */
  public static <T> JavaRDD<T> map(Dataset<Row> frame, Task<T> task) {
    StructType columns = frame.schema();
    return internalRows(frame).mapPartitions(rows -> task.run(new Encoded(rows, columns)));
  }

  /** Computes every row and keeps none, which is what lets a stateful query commit its state. */
  public static void drain(Dataset<Row> frame) {
    internalRows(frame).count();
  }

  /**
   * Returns a streaming query's batch as rows of another session, which further steps can follow
   * without planning it again.
   */
  public static Dataset<Row> detached(SparkSession spark, Dataset<Row> batch) {
    return ((org.apache.spark.sql.classic.SparkSession) spark)
        .internalCreateDataFrame(
            batch.queryExecution().toRdd(), batch.schema().asNullable(), false);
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

  /** Tells whether Spark's scan gives the rows of several files, which it takes largest first. */
  public static boolean mixesFiles(Dataset<Row> frame) {
    return mixesFiles(internalRows(frame).rdd());
  }

  private static boolean mixesFiles(RDD<?> rows) {
    return rows instanceof FileScanRDD scan
        ? CollectionConverters.asJava(scan.filePartitions()).stream()
                .flatMap(part -> Arrays.stream(part.files()))
                .map(PartitionedFile::urlEncodedPath)
                .distinct()
                .count()
            > 1
        : rows.dependencies().exists(input -> mixesFiles(input.rdd()));
  }

  /** Returns columns by their exact names. */
  public static Column[] columns(List<String> names) {
    return names.stream().map(Frames::column).toArray(Column[]::new);
  }

  public static Column column(String name) {
    return functions.col(Identifiers.quote(name));
  }

  static JavaRDD<InternalRow> internalRows(Dataset<Row> frame) {
    return frame.queryExecution().toRdd().toJavaRDD();
  }

  private static final class Encoded implements EncodedRows {
    private final Iterator<InternalRow> rows;
    private final StructType columns;
    private static final List<Role> ROLES = List.of(Role.values());
    private final boolean hasRoles;
    private Role role = Role.PUT;
    private @Nullable UnsafeProjection projection;
    private UnsafeRow row = new UnsafeRow(0);

    Encoded(Iterator<InternalRow> rows, StructType columns) {
      this.rows = rows;
      this.hasRoles = Role.isIn(columns);
      this.columns =
          hasRoles ? new StructType(Arrays.copyOf(columns.fields(), columns.size() - 1)) : columns;
    }

    @Override
    public boolean next() {
      if (!rows.hasNext()) {
        return false;
      }
      InternalRow next = rows.next();
      role = hasRoles ? ROLES.get(next.getInt(columns.size())) : Role.PUT;
      if (!hasRoles && next instanceof UnsafeRow encoded) {
        row = encoded;
      } else {
        projection = projection == null ? UnsafeProjection.create(columns) : projection;
        row = projection.apply(next);
      }
      return true;
    }

    @Override
    public Role role() {
      return role;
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
