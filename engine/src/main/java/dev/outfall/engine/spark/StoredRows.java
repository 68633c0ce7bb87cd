package dev.outfall.engine.spark;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.row.Values;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.BinaryValues;
import dev.outfall.engine.outbox.DeliveredShard;
import dev.outfall.engine.outbox.KeyColumns;
import dev.outfall.engine.outbox.KeyLedger;
import dev.outfall.engine.outbox.LetterFile;
import dev.outfall.engine.outbox.Reading;
import dev.outfall.engine.outbox.RowHasher;
import dev.outfall.engine.outbox.StoredRow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Makes Spark's rows of what the outbox holds, and hashes rows as the outbox does. */
public final class StoredRows {
  public static final String HASH = "_outfall_hash";

  /** The hash of a row's key; null if it has none, or a null in it. */
  public static final String KEY = "_outfall_key";

  public static final String BATCH = "_outfall_in_batch";
  public static final String AS_OF = "_outfall_as_of";
  public static final String DELETE = "_outfall_delete";

  /** Rows that were stored in one set of columns. */
  private record Part(StructType columns, Reading.Part<StoredRow> rows) {}

  private StoredRows() {}

  /**
   * Returns the rows of dead letters in their order, in columns that hold all of theirs, followed
   * by {@link #DELETE} and {@link #AS_OF}.
   */
  public static Dataset<Row> ofLetters(
      SparkSession spark, List<LetterFile> files, StructType columns) throws IOException {
    List<Part> parts = new ArrayList<>();
    for (LetterFile file : files) {
      LetterFile.Heading heading = file.heading();
      parts.add(
          new Part(
              heading.schema(),
              () ->
                  file.open()
                      .map(
                          letter ->
                              new StoredRow(
                                  letter.encodedRow(),
                                  letter.row() != null && letter.row().delete(),
                                  heading.asOf()))));
    }
    return frame(spark, parts, columns);
  }

  private static Dataset<Row> frame(SparkSession spark, List<Part> parts, StructType columns) {
    Dataset<Row> all = spark.createDataFrame(List.<Row>of(), tagged(columns));
    for (int start = 0, end = 0; start < parts.size(); start = end) {
      StructType stored = parts.get(start).columns();
      while (end < parts.size() && parts.get(end).columns().equals(stored)) {
        end++;
      }
      int size = stored.size();
      JavaRDD<InternalRow> rows =
          read(spark, parts.subList(start, end).stream().map(Part::rows).toList())
              .map(
                  row -> {
                    UnsafeRow own = new UnsafeRow(size);
                    own.pointTo(row.bytes(), row.bytes().length);
                    return with(own, row.delete(), row.asOf());
                  });
      all = all.union(frame(spark, rows, tagged(stored)).to(tagged(columns)));
    }
    return all;
  }

  /** Returns the rows of some shards, in columns that hold all of theirs. */
  public static Dataset<Row> of(
      SparkSession spark, List<DeliveredShard> shards, StructType columns, boolean rejectedToo) {
    return frame(
            spark,
            shards.stream()
                .map(shard -> new Part(shard.schema(), rejectedToo ? shard::all : shard::committed))
                .toList(),
            columns)
        .where(functions.not(functions.col(DELETE)))
        .drop(DELETE, AS_OF);
  }

  /** Returns the rows of some shards that are no dead letters, followed by {@link #DELETE}. */
  public static Dataset<Row> withDeletes(
      SparkSession spark, List<DeliveredShard> shards, StructType columns) {
    return frame(
            spark,
            shards.stream().map(shard -> new Part(shard.schema(), shard::committed)).toList(),
            columns)
        .drop(AS_OF);
  }

  /**
   * Returns each key's last write, in the columns {@link #KEY}, {@link #BATCH}, {@link #AS_OF},
   * {@link #HASH} and {@link #DELETE}.
   */
  public static Dataset<Row> lastWrites(SparkSession spark, KeyLedger ledger) throws IOException {
    StructType columns =
        new StructType()
            .add(KEY, "long")
            .add(BATCH, "long")
            .add(AS_OF, "long")
            .add(HASH, "long")
            .add(DELETE, "boolean");
    JavaRDD<InternalRow> writes =
        read(spark, ledger.parts())
            .map(
                write ->
                    new GenericInternalRow(
                        new Object[] {
                          write.key(), write.batch(), write.asOf(), write.hash(), write.deleted()
                        }));
    Column batch = functions.col(BATCH);
    return frame(spark, writes, columns)
        .groupBy(KEY)
        .agg(
            functions.max(batch).as(BATCH),
            functions.max_by(functions.col(AS_OF), batch).as(AS_OF),
            functions.max_by(functions.col(HASH), batch).as(HASH),
            functions.max_by(functions.col(DELETE), batch).as(DELETE));
  }

  /**
   * Adds {@link #HASH} and {@link #KEY} to rows that start with these columns.
   *
   * @param inEvents whether the rows are change events
   */
  public static Dataset<Row> hashed(
      SparkSession spark,
      Dataset<Row> rows,
      StructType columns,
      List<String> key,
      boolean inEvents) {
    JavaRDD<InternalRow> hashed =
        Frames.internalRows(rows)
            .mapPartitions(
                all -> {
                  UnsafeProjection own = UnsafeProjection.create(columns);
                  BinaryValues values = new BinaryValues(columns);
                  RowHasher hasher = new RowHasher(columns);
                  KeyColumns keys = new KeyColumns(columns, key, inEvents);
                  return Stream.generate(() -> all.hasNext() ? all.next() : null)
                      .takeWhile(Objects::nonNull)
                      .map(
                          next -> {
                            Values row = values.at(own.apply(next).getBytes(), 0);
                            return with(
                                next,
                                hasher.hash(row),
                                key.isEmpty() || keys.firstNull(row) != null
                                    ? null
                                    : keys.hash(row));
                          })
                      .iterator();
                });
    return frame(spark, hashed, rows.schema().asNullable().add(HASH, "long").add(KEY, "long"));
  }

  private static InternalRow with(InternalRow row, Object first, @Nullable Object second) {
    return new JoinedRow(row, new GenericInternalRow(new Object[] {first, second}));
  }

  private static StructType tagged(StructType columns) {
    return columns.asNullable().add(DELETE, "boolean").add(AS_OF, "long");
  }

  private static Dataset<Row> frame(
      SparkSession spark, JavaRDD<InternalRow> rows, StructType columns) {
    return ((org.apache.spark.sql.classic.SparkSession) spark)
        .internalCreateDataFrame(rows.rdd(), columns, false);
  }

  private static <T> JavaRDD<T> read(SparkSession spark, List<Reading.Part<T>> parts) {
    int tasks = Math.max(1, Math.min(parts.size(), spark.sparkContext().defaultParallelism()));
    return JavaSparkContext.fromSparkContext(spark.sparkContext())
        .parallelize(new ArrayList<>(parts), tasks)
        .mapPartitions(InTurn::new);
  }

  /** Reads one task's parts, with one open at a time. */
  private static final class InTurn<T> implements Iterator<T> {
    private final Iterator<Reading.Part<T>> parts;
    private @Nullable Reading<T> open;
    private @Nullable T next;

    InTurn(Iterator<Reading.Part<T>> parts) {
      this.parts = parts;
      TaskContext.get()
          .addTaskCompletionListener((TaskCompletionListener) task -> Failure.outside(this::close));
    }

    @Override
    public boolean hasNext() {
      try {
        while (next == null && (open != null || parts.hasNext())) {
          open = open == null ? parts.next().open() : open;
          next = open.next();
          if (next == null) {
            close();
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return next != null;
    }

    @Override
    public T next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      T current = requireNonNull(next);
      next = null;
      return current;
    }

    private void close() throws IOException {
      if (open != null) {
        open.close();
        open = null;
      }
    }
  }
}
