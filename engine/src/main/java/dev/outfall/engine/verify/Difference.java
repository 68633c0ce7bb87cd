package dev.outfall.engine.verify;

import static java.util.Objects.requireNonNull;

import dev.outfall.engine.outbox.Outbox;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import scala.Tuple2;

/** How the delivered rows and a destination's rows differ, as multisets, with a few examples. */
record Difference(
    long missing, long unexpected, List<String> missingRows, List<String> unexpectedRows) {
  static final int SAMPLES = 5;

  /** Works it out in Spark jobs; gives nothing if the delivered batches are no longer all kept. */
  static Optional<Difference> of(SparkSession spark, List<Outbox> outboxes, Contents contents)
      throws Exception {
    Optional<List<DeliveredShard>> shards = DeliveredShard.all(outboxes);
    if (shards.isEmpty()) {
      return Optional.empty();
    }
    JavaRDD<DeliveredShard> delivered =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(shards.get(), Math.max(1, shards.get().size()));
    List<String> key = contents.key();
    JavaRDD<HashedRow> sent = delivered.flatMap(shard -> shard.rows(key, Set.of()));
    JavaRDD<Tuple2<Long, Long>> signed =
        (key.isEmpty() ? sent.map(HashedRow::hash) : HashedRow.lastOfEachKey(sent))
            .map(hash -> new Tuple2<>(hash, 1L))
            .union(contents.standing(contents.rows(Set.of())).map(hash -> new Tuple2<>(hash, -1L)));
    Dataset<Row> balances =
        spark
            .createDataset(signed.rdd(), Encoders.tuple(Encoders.LONG(), Encoders.LONG()))
            .toDF("hash", "sign")
            .groupBy("hash")
            .agg(functions.sum("sign").as("balance"))
            .where("balance <> 0")
            .persist();
    try {
      Row totals =
          balances
              .selectExpr(
                  "coalesce(sum(greatest(balance, 0)), 0)",
                  "coalesce(sum(greatest(-balance, 0)), 0)")
              .first();
      Set<Long> missing = samples(balances.where("balance > 0"));
      Set<Long> unexpected = samples(balances.where("balance < 0"));
      return Optional.of(
          new Difference(
              totals.getLong(0),
              totals.getLong(1),
              missing.isEmpty()
                  ? List.of()
                  : spelled(delivered.flatMap(shard -> shard.rows(key, missing))),
              unexpected.isEmpty() ? List.of() : spelled(contents.rows(unexpected))));
    } finally {
      balances.unpersist();
    }
  }

  private static Set<Long> samples(Dataset<Row> balances) {
    return Set.copyOf(balances.select("hash").as(Encoders.LONG()).takeAsList(SAMPLES));
  }

  private static List<String> spelled(JavaRDD<HashedRow> rows) {
    return rows
        .filter(row -> row.json() != null)
        .map(row -> requireNonNull(row.json()))
        .distinct(1)
        .collect()
        .stream()
        .sorted()
        .toList();
  }
}
