package dev.outfall.engine.verify;

import dev.outfall.api.sink.ReadBack;
import dev.outfall.api.source.BadRowException;
import dev.outfall.engine.spark.ReadObserver;
import dev.outfall.engine.spark.SliceRows;
import dev.outfall.engine.spark.StoredRows;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CollectionAccumulator;

/** The rows that a destination holds, hashed as the sealed ones were. Each use reads it anew. */
record Contents(Subject subject, ReadBack destination) {
  /** The rows with a value that its column's type cannot hold, which we never wrote. */
  record Unreadable(long rows, List<String> samples) implements Serializable {
    static final Unreadable NONE = new Unreadable(0, List.of());

    Unreadable plus(Unreadable other) {
      return new Unreadable(
          rows + other.rows,
          Stream.concat(samples.stream(), other.samples.stream())
              .limit(Difference.SAMPLES)
              .toList());
    }
  }

  /** The whole destination in a few numbers, with every version of a key that it keeps. */
  record Summary(Digest digest, Unreadable unreadable) {}

  static boolean holdsRows(SparkSession spark, ReadBack destination, StructType columns)
      throws Exception {
    CollectionAccumulator<Unreadable> unreadable = spark.sparkContext().collectionAccumulator();
    return !SliceRows.of(spark, destination.readBack(), columns, new Watch(unreadable))
            .frame(spark, columns)
            .isEmpty()
        || unreadable.value().stream().anyMatch(part -> part.rows() > 0);
  }

  Summary summarize() throws Exception {
    CollectionAccumulator<Unreadable> unreadable =
        subject.spark().sparkContext().collectionAccumulator();
    Digest digest = Digest.of(read(List.of(), unreadable));
    return new Summary(
        digest, unreadable.value().stream().reduce(Unreadable.NONE, Unreadable::plus));
  }

  /** Returns the readable rows that no later one has replaced. */
  Dataset<Row> standing(List<String> key) throws Exception {
    Dataset<Row> rows = read(key, subject.spark().sparkContext().collectionAccumulator());
    if (!subject.upserts() || !destination.keepsVersions()) {
      return rows;
    }
    String order = "_outfall_order";
    return rows.withColumn(order, functions.monotonically_increasing_id())
        .withColumn(
            order,
            functions
                .row_number()
                .over(Window.partitionBy(StoredRows.KEY).orderBy(functions.col(order).desc())))
        .where(functions.col(order).equalTo(1).or(functions.col(StoredRows.KEY).isNull()))
        .drop(order);
  }

  private Dataset<Row> read(List<String> key, CollectionAccumulator<Unreadable> unreadable)
      throws Exception {
    return subject.hashed(
        SliceRows.of(
                subject.spark(), destination.readBack(), subject.columns(), new Watch(unreadable))
            .frame(subject.spark(), subject.columns()),
        key);
  }

  private record Watch(CollectionAccumulator<Unreadable> found) implements ReadObserver {
    @Override
    public Part start(int part) {
      return new Part() {
        private Unreadable seen = Unreadable.NONE;

        @Override
        public void reject(BadRowException bad) {
          seen = seen.plus(new Unreadable(1, List.of(bad.position() + ": " + bad.reason())));
        }

        @Override
        public void warn(String message) {
          // A column that older rows lack is null there, as it was in the rows that were sealed.
        }

        @Override
        public void finish(long rows) {
          found.add(seen);
        }
      };
    }
  }
}
