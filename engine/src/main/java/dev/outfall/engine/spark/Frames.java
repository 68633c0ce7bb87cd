package dev.outfall.engine.spark;

import dev.outfall.api.Identifiers;
import dev.outfall.engine.outbox.CopiedRow;
import dev.outfall.engine.outbox.EncodedRows;
import dev.outfall.engine.outbox.Role;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.datasources.FileScanRDD;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag$;
import scala.runtime.AbstractFunction2;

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
    return unplanned(frame).toJavaRDD().mapPartitions(rows -> task.run(new Encoded(rows, columns)));
  }

  /** Runs such a task now, and returns the results in the order of the parts. */
  public static <T> List<T> collect(Dataset<Row> frame, Task<T> task) {
    Object parts =
        frame
            .sparkSession()
            .sparkContext()
            .runJob(
                unplanned(frame),
                new Collecting<>(task, frame.schema()),
                ClassTag$.MODULE$.apply(List.class));
    @SuppressWarnings("unchecked") // The class tag has made the array.
    List<T>[] results = (List<T>[]) parts;
    return Arrays.stream(results).flatMap(List::stream).toList();
  }

  /** Computes every row and keeps none, which is what lets a stateful query commit its state. */
  public static void drain(Dataset<Row> frame) {
    unplanned(frame).count();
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
    return unplanned(frame).getNumPartitions();
  }

  /**
   * Tells whether rows move between tasks on their way, which delays them and loses their order.
   */
  public static boolean shuffles(Dataset<Row> frame) {
    return shuffles(unplanned(frame));
  }

  private static boolean shuffles(RDD<?> rows) {
    return rows.dependencies()
        .exists(input -> input instanceof ShuffleDependency || shuffles(input.rdd()));
  }

  /** Tells whether Spark's scan gives the rows of several files, which it takes largest first. */
  public static boolean mixesFiles(Dataset<Row> frame) {
    return mixesFiles(unplanned(frame));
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

  /**
   * Spares a batch that is ready-made a plan that would only copy its rows. They may then be in any
   * of Spark's forms, and have further fields at their end.
   */
  private static RDD<InternalRow> unplanned(Dataset<Row> frame) {
    return frame.queryExecution().analyzed() instanceof LogicalRDD ready
            && frame.storageLevel().equals(StorageLevel.NONE())
        ? ready.rdd()
        : frame.queryExecution().toRdd();
  }

  /** No lambda, for which Spark would read and search its own class files in every job. */
  private static final class Collecting<T>
      extends AbstractFunction2<TaskContext, scala.collection.Iterator<InternalRow>, List<T>>
      implements Serializable {
    private final Task<T> task;
    private final StructType columns;

    Collecting(Task<T> task, StructType columns) {
      this.task = task;
      this.columns = columns;
    }

    @Override
    public List<T> apply(TaskContext context, scala.collection.Iterator<InternalRow> rows) {
      List<T> results = new ArrayList<>();
      try {
        task.run(new Encoded(CollectionConverters.asJava(rows), columns))
            .forEachRemaining(results::add);
      } catch (IOException e) {
        throw ExceptionUtils.asRuntimeException(e);
      }
      return results;
    }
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
      if (next instanceof UnsafeRow encoded && encoded.numFields() == columns.size()) {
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
