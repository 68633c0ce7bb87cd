package dev.outfall.engine.delivery;

import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.BatchTransaction;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.ShardSink;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.Stager;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.outbox.Manifest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;

/** One attempt to deliver one batch, whichever way its sink commits. */
record BatchDelivery(Parcel parcel, SparkSession spark, Map<Integer, Receipt> held) {
  /** Below this, starting a Spark job takes longer than the work. */
  private static final long WORTH_A_JOB = 1 << 20;

  /** Delivers what the destination lacks, and returns the batch's last receipt on each lane. */
  Map<Integer, Receipt> deliver(Sink sink) throws Exception {
    boolean inTasks = sink.terms().lanes() > 1 && parcel.manifest().bytes() >= WORTH_A_JOB;
    return sink instanceof ShardSink shardSink
        ? commitShards(shardSink, inTasks)
        : commitWhole((BatchSink) sink, inTasks);
  }

  private Map<Integer, Receipt> commitShards(ShardSink sink, boolean inTasks) throws Exception {
    Map<Integer, Receipt> receipts = new TreeMap<>();
    Map<Integer, List<Manifest.Shard>> due = new TreeMap<>();
    for (Manifest.Shard shard : parcel.manifest().shards()) {
      Receipt own = parcel.manifest().receipt(shard.number());
      receipts.put(shard.lane(), own);
      if (!isDone(shard.lane(), own)) {
        due.computeIfAbsent(shard.lane(), lane -> new ArrayList<>()).add(shard);
      }
    }
    Errand.runAll(
        due.entrySet().stream()
            .map(
                lane ->
                    new LaneDelivery(
                        parcel, sink, lane.getKey(), lane.getValue(), held.get(lane.getKey())))
            .toList(),
        spark,
        inTasks);
    return receipts;
  }

  private Map<Integer, Receipt> commitWhole(BatchSink sink, boolean inTasks) throws Exception {
    Receipt own = parcel.manifest().receipt(0);
    if (!isDone(0, own)) {
      parcel.reached(Step.BEFORE_BEGIN);
      try (BatchTransaction transaction = sink.begin(parcel.flow())) {
        parcel.reached(Step.AFTER_BEGIN);
        if (parcel.isDue(transaction.receipt(), Optional.ofNullable(held.get(0)), own)) {
          Stager stager = transaction.stager(own);
          List<String> staged =
              Errand.runAll(
                  parcel.manifest().shards().stream()
                      .map(shard -> new ShardStaging(parcel, stager, shard))
                      .toList(),
                  spark,
                  inTasks);
          parcel.reached(Step.BEFORE_COMMIT);
          transaction.commit(own, staged);
          parcel.reached(Step.AFTER_COMMIT);
        }
      }
    }
    return Map.of(0, own);
  }

  /** A lane takes receipts only in order, so holding a later one proves that it took this one. */
  private boolean isDone(int lane, Receipt own) {
    Receipt found = held.get(lane);
    return found != null && Receipts.ORDER.compare(found, own) >= 0;
  }
}
