package dev.outfall.engine.verify;

import dev.outfall.api.sink.ReadBack;
import dev.outfall.api.source.BadRowException;
import dev.outfall.engine.spark.Frames;
import dev.outfall.engine.spark.ReadObserver;
import dev.outfall.engine.spark.SliceRows;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CollectionAccumulator;

/**
 * The rows that a destination holds, hashed as the sealed ones were. Each use reads it anew.
 *
 * @param key the key of an upsert, of which only the last row counts; otherwise empty
 */
record Contents(SparkSession spark, ReadBack destination, StructType columns, List<String> key) {
  /**
   * The whole destination in a few numbers.
   *
   * @param unreadable rows with a value that its column's type cannot hold, which we never wrote
   */
  record Summary(long rows, long digest, long unreadable, List<String> unreadableSamples)
      implements Serializable {
    static final Summary NONE = new Summary(0, 0, 0, List.of());

    Summary plus(Summary other) {
      return new Summary(
          rows + other.rows,
          digest + other.digest,
          unreadable + other.unreadable,
          Stream.concat(unreadableSamples.stream(), other.unreadableSamples.stream())
              .limit(Difference.SAMPLES)
              .toList());
    }
  }

  /** Sums up every row, or only those that stand. */
  Summary summarize(boolean onlyStanding) throws Exception {
    CollectionAccumulator<Summary> unreadable = spark.sparkContext().collectionAccumulator();
    JavaRDD<HashedRow> all = rows(Set.of(), new Unreadable(unreadable));
    Summary read =
        (onlyStanding ? standing(all) : all.map(HashedRow::hash))
            .mapPartitions(
                rows -> {
                  long count = 0;
                  long digest = 0;
                  for (; rows.hasNext(); count++) {
                    digest += rows.next();
                  }
                  return List.of(new Summary(count, digest, 0, List.of())).iterator();
                })
            .fold(Summary.NONE, Summary::plus);
    return unreadable.value().stream().reduce(read, Summary::plus);
  }

  /** Tells whether some of its rows are versions that later ones have replaced. */
  boolean hasVersions() {
    return !key.isEmpty() && destination.keepsVersions();
  }

  /** Returns the hashes of those of its rows that no later one has replaced. */
  JavaRDD<Long> standing(JavaRDD<HashedRow> rows) {
    return hasVersions() ? HashedRow.lastOfEachKey(rows) : rows.map(HashedRow::hash);
  }

  /** Returns the readable rows, spelling out those with the wanted hashes. */
  JavaRDD<HashedRow> rows(Set<Long> wanted) throws Exception {
    return rows(wanted, new Unreadable(spark.sparkContext().collectionAccumulator()));
  }

  private JavaRDD<HashedRow> rows(Set<Long> wanted, ReadObserver observer) throws Exception {
    StructType type = columns;
    List<String> keyColumns = key;
    return Frames.mapRows(
        SliceRows.of(spark, destination.readBack(), type, observer).frame(spark, type),
        () -> {
          RowHashing hashing = new RowHashing(type, keyColumns, wanted);
          return row -> hashing.of(row.values(), false, row::bytes);
        });
  }

  private record Unreadable(CollectionAccumulator<Summary> summaries) implements ReadObserver {
    @Override
    public Part start(int part) {
      return new Part() {
        private Summary seen = Summary.NONE;

        @Override
        public void reject(BadRowException bad) {
          seen = seen.plus(new Summary(0, 0, 1, List.of(bad.position() + ": " + bad.reason())));
        }

        @Override
        public void warn(String message) {
          // A column that older rows lack is null there, as it was in the rows that were sealed.
        }

        @Override
        public void finish(long rows) {
          summaries.add(seen);
        }
      };
    }
  }
}
