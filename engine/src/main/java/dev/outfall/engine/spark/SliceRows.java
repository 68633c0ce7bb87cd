package dev.outfall.engine.spark;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.KeptRow;
import dev.outfall.api.source.Slice;
import dev.outfall.api.source.Split;
import dev.outfall.api.source.SplitReader;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.BinaryValues;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import scala.Function2;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag$;

/** A slice, made ready to be Spark's rows. Nothing is read until a job runs. */
public final class SliceRows {
  /** Less than this is not worth a task, or the extra file that a task would cause. */
  private static final long SMALLEST_TASK = 4 << 20;

  private final JavaRDD<InternalRow> rows;

  private SliceRows(JavaRDD<InternalRow> rows) {
    this.rows = rows;
  }

  public static SliceRows empty(SparkSession spark) {
    return new SliceRows(JavaSparkContext.fromSparkContext(spark.sparkContext()).emptyRDD());
  }

  public static SliceRows of(
      SparkSession spark, Slice slice, StructType columns, ReadObserver observer) {
    if (slice instanceof Slice.Frame frame) {
      return reading(
          Frames.internalRows(frame.frame()),
          (part, rows) -> new Checked(rows, columns, observer, part));
    }
    int cores = spark.sparkContext().defaultParallelism();
    List<List<Split>> tasks = pack(((Slice.Splits) slice).splits(), cores);
    if (tasks.isEmpty()) {
      return empty(spark);
    }
    return reading(
        JavaSparkContext.fromSparkContext(spark.sparkContext()).parallelize(tasks, tasks.size()),
        (part, splits) -> new Decoded(splits.next(), columns, observer, part));
  }

  /** Reads each split in a task of its own. The splits may hold accumulators. */
  public static SliceRows ofTasks(
      SparkSession spark, List<Split> splits, StructType columns, ReadObserver observer) {
    // Spark collects an accumulator that is in a task's function, but not one in its partition.
    return splits.isEmpty()
        ? empty(spark)
        : reading(
            JavaSparkContext.fromSparkContext(spark.sparkContext())
                .parallelize(Collections.nCopies(splits.size(), 0), splits.size()),
            (part, unused) -> new Decoded(List.of(splits.get(part)), columns, observer, part));
  }

  /** Spares each batch Spark's search of class files for what a Scala closure may have captured. */
  private static <T> SliceRows reading(JavaRDD<T> parts, Reader<T> reader) {
    return new SliceRows(
        parts
            .rdd()
            .mapPartitionsWithIndexInternal(
                reader, false, false, ClassTag$.MODULE$.<InternalRow>apply(InternalRow.class))
            .toJavaRDD());
  }

  /** Makes the rows of one part. */
  private interface Reader<T>
      extends Function2<
              Object, scala.collection.Iterator<T>, scala.collection.Iterator<InternalRow>>,
          Serializable {
    Iterator<InternalRow> read(int part, Iterator<T> content);

    @Override
    default scala.collection.Iterator<InternalRow> apply(
        Object part, scala.collection.Iterator<T> content) {
      return CollectionConverters.asScala(
          read((Integer) part, CollectionConverters.asJava(content)));
    }
  }

  RDD<InternalRow> rdd() {
    return rows.rdd();
  }

  public Dataset<Row> frame(SparkSession spark, StructType columns) {
    return frame(spark, columns, false);
  }

  Dataset<Row> frame(SparkSession spark, StructType columns, boolean streaming) {
    return ((org.apache.spark.sql.classic.SparkSession) spark)
        .internalCreateDataFrame(rows.rdd(), columns.asNullable(), streaming);
  }

  private static List<List<Split>> pack(List<? extends Split> splits, int cores) {
    long enough = Math.max(SMALLEST_TASK, splits.stream().mapToLong(Split::size).sum() / cores);
    List<List<Split>> tasks = new ArrayList<>();
    long size = enough;
    for (Split split : splits) {
      if (size + split.size() / 2 >= enough) {
        tasks.add(new ArrayList<>());
        size = 0;
      }
      tasks.get(tasks.size() - 1).add(split);
      size += split.size();
    }
    return tasks;
  }

  /** Hands on good rows, and the bad ones to the observer. */
  private abstract static class Observed implements Iterator<InternalRow> {
    final ReadObserver.Part observer;
    private final ReadObserver whole;
    private @Nullable InternalRow next;
    private boolean ended;
    private long count;

    Observed(ReadObserver whole, int part) {
      this.whole = whole;
      this.observer = whole.start(part);
      // A LIMIT may stop reading before the end.
      TaskContext.get()
          .addTaskCompletionListener(
              (TaskCompletionListener)
                  task ->
                      Failure.outside(
                          () -> {
                            close();
                            observer.finish(count);
                          }));
    }

    abstract @Nullable InternalRow read() throws Exception;

    void close() throws Exception {}

    @Override
    public boolean hasNext() {
      try {
        while (next == null && !ended) {
          try {
            next = read();
            ended = next == null;
          } catch (BadRowException bad) {
            observer.reject(bad);
          }
        }
      } catch (Exception e) {
        throw whole.explain(e);
      }
      return !ended;
    }

    @Override
    public InternalRow next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      InternalRow row = requireNonNull(next);
      next = null;
      count++;
      return row;
    }
  }

  private static final class Decoded extends Observed {
    private final Iterator<Split> splits;
    private final InternalRowBuilder builder;
    private @Nullable SplitReader reader;

    Decoded(List<Split> splits, StructType columns, ReadObserver observer, int part) {
      super(observer, part);
      this.splits = splits.iterator();
      this.builder = new InternalRowBuilder(columns);
    }

    @Override
    @Nullable InternalRow read() throws Exception {
      while (reader != null || splits.hasNext()) {
        if (reader == null) {
          reader = splits.next().open(observer::warn);
        }
        builder.clear();
        if (reader.next(builder)) {
          return builder.row();
        }
        close();
      }
      return null;
    }

    @Override
    void close() throws Exception {
      SplitReader open = reader;
      reader = null;
      if (open != null) {
        open.close();
      }
    }
  }

  /** Enforces NOT NULL on rows that Spark read, which it does not do by itself. */
  private static final class Checked extends Observed {
    private final Iterator<InternalRow> rows;
    private final StructType columns;
    private final int[] required;
    private @Nullable RowJson json;
    private @Nullable UnsafeProjection encoder;

    Checked(Iterator<InternalRow> rows, StructType columns, ReadObserver observer, int part) {
      super(observer, part);
      this.rows = rows;
      this.columns = columns;
      this.required =
          IntStream.range(0, columns.size()).filter(i -> !columns.apply(i).nullable()).toArray();
    }

    @Override
    @Nullable InternalRow read() throws BadRowException {
      if (!rows.hasNext()) {
        return null;
      }
      InternalRow row = rows.next();
      for (int column : required) {
        if (row.isNullAt(column)) {
          json = json == null ? new RowJson(columns) : json;
          String position = row.getString(columns.size());
          encoder = encoder == null ? UnsafeProjection.create(columns.asNullable()) : encoder;
          throw KeptRow.keep(
              new BadRowException(
                  KeptRow.missing(columns.apply(column).name()), json.ofStart(row), position, null),
              columns,
              new BinaryValues(columns).at(encoder.apply(row).copy().getBytes(), 0));
        }
      }
      return row;
    }
  }
}
