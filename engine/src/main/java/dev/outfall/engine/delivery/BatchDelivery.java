package dev.outfall.engine.delivery;

import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.BatchId;
import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.BatchTransaction;
import dev.outfall.api.sink.FrameSink;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.api.sink.ShardSink;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.Stager;
import dev.outfall.engine.RunContext;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.outbox.DeliveredShard;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.spark.StoredRows;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** One attempt to deliver one batch, whichever way its sink commits. */
record BatchDelivery(Parcel parcel, RunContext run, Map<Integer, Receipt> held) {

  /** Delivers what the destination lacks, and returns the batch's last receipt on each lane. */
  Map<Integer, Receipt> deliver(Sink sink) throws Exception {
    boolean inTasks = sink.terms().lanes() > 1 && Manifest.isWorthAJob(parcel.manifest().bytes());
    if (sink instanceof FrameSink frameSink) {
      return handOver(frameSink, inTasks);
    }
    return sink instanceof ShardSink shardSink
        ? commitShards(shardSink, inTasks)
        : commitWhole((BatchSink) sink, inTasks);
  }

  private Map<Integer, Receipt> handOver(FrameSink sink, boolean inTasks) throws Exception {
    if (isDone(0, 0)) {
      return Map.of(0, parcel.receipt(0));
    }
    Manifest manifest = parcel.manifest();
    parcel.reached(Step.BEFORE_BEGIN);
    parcel.reached(Step.AFTER_BEGIN);
    if (!parcel.badRows().key().isEmpty()) {
      // Reading a shard sets aside its rows with a null in their key.
      Stager reader =
          (shard, rows) -> {
            while (rows.next()) {
              // Nothing is kept.
            }
            return "";
          };
      Errands.runAll(
          manifest.shards().stream().map(shard -> new ShardStaging(parcel, reader, shard)).toList(),
          run,
          inTasks,
          unused -> {});
    }
    Dataset<Row> rows =
        StoredRows.withDeletes(
            run.spark(), DeliveredShard.of(parcel.folder(), manifest), manifest.schema());
    Receipt receipt = parcel.receipt(0);
    parcel.reached(Step.AFTER_WRITE);
    parcel.reached(Step.BEFORE_COMMIT);
    try {
      sink.write(
          parcel.badRows().mode() == Mode.UPSERT
              ? rows.withColumnRenamed(StoredRows.DELETE, FrameSink.DELETED)
              : rows.drop(StoredRows.DELETE),
          new BatchId(parcel.flow(), manifest.generation(), manifest.batch(), manifest.id()),
          receipt);
    } catch (Exception e) {
      throw e instanceof SparkThrowable ? new Errands.FailedException(Failure.ofQuery(e)) : e;
    }
    parcel.reached(Step.AFTER_COMMIT);
    return Map.of(0, receipt);
  }

  private Map<Integer, Receipt> commitShards(ShardSink sink, boolean inTasks) throws Exception {
    Map<Integer, Receipt> before = new HashMap<>(held);
    Deque<Manifest.Shard> due =
        parcel.manifest().shards().stream()
            .filter(shard -> !isDone(shard.lane(), shard.number()))
            .collect(Collectors.toCollection(ArrayDeque::new));
    // Two copies of a storage seal different batches under one number. Only the one whose first
    // shard commits may go on to other lanes, which its rival might never use.
    if (parcel.exactlyOnce() && !due.isEmpty() && due.getFirst().number() == 0) {
      Manifest.Shard first = due.removeFirst();
      new LaneDelivery(parcel, sink, first.lane(), List.of(first), held.get(first.lane())).run();
      before.put(first.lane(), parcel.receipt(0));
    }
    Errands.runAll(
        due.stream()
            .collect(Collectors.groupingBy(Manifest.Shard::lane, TreeMap::new, Collectors.toList()))
            .entrySet()
            .stream()
            .map(
                lane ->
                    new LaneDelivery(
                        parcel, sink, lane.getKey(), lane.getValue(), before.get(lane.getKey())))
            .toList(),
        run,
        inTasks,
        unused -> {});
    Map<Integer, Receipt> receipts = new TreeMap<>();
    for (Manifest.Shard shard : parcel.manifest().shards()) {
      receipts.put(shard.lane(), parcel.receipt(shard.number()));
    }
    return receipts;
  }

  private Map<Integer, Receipt> commitWhole(BatchSink sink, boolean inTasks) throws Exception {
    while (!isDone(0, 0) && !attemptWhole(sink, inTasks)) {
      // Each turn makes one more row a dead letter, so this ends.
    }
    return Map.of(0, parcel.receipt(0));
  }

  /** Returns false if a bad row cost the transaction, so that the batch must be begun again. */
  private boolean attemptWhole(BatchSink sink, boolean inTasks) throws Exception {
    parcel.reached(Step.BEFORE_BEGIN);
    try (BatchTransaction transaction = sink.begin(parcel.flow())) {
      parcel.reached(Step.AFTER_BEGIN);
      if (parcel.isDue(
          transaction.receipt(), Optional.ofNullable(held.get(0)), parcel.receipt(0))) {
        stageAndCommit(transaction, inTasks);
        parcel.reached(Step.AFTER_COMMIT);
      }
      return true;
    } catch (ShardStaging.AbortedException e) {
      return false;
    }
  }

  /** Stages again after each refused commit, for as long as that finds more bad rows. */
  private void stageAndCommit(BatchTransaction transaction, boolean inTasks) throws Exception {
    Set<Receipt> refused = new HashSet<>();
    while (true) {
      List<String> staged = stage(transaction, inTasks);
      parcel.reached(Step.BEFORE_COMMIT);
      Receipt receipt = parcel.receipt(0);
      try {
        transaction.commit(receipt, staged);
        return;
      } catch (RowsRefusedException refusal) {
        // A receipt counts the batch's dead letters, so the same one means that none was added.
        if (!refused.add(receipt)) {
          throw new RefusedException(
              "the destination will not take the batch, and blames no single row: "
                  + refusal.reason(),
              "the batch is kept: change the destination to take it, and run again");
        }
      }
    }
  }

  private List<String> stage(BatchTransaction transaction, boolean inTasks) throws Exception {
    Stager stager = transaction.stager(parcel.manifest().batch());

    List<String> staged = new ArrayList<>();
    try {
      Errands.runAll(
          parcel.manifest().shards().stream()
              .map(shard -> new ShardStaging(parcel, stager, shard))
              .toList(),
          run,
          inTasks,
          staged::add);
      return staged;
    } catch (Exception e) {
      // Otherwise each retry on a nearly full disk would take more of the room that it needs.
      transaction.discard(staged);
      throw e;
    }
  }

  /** A lane takes receipts only in order, so holding a later one proves that it took this one. */
  private boolean isDone(int lane, int shard) {
    Receipt found = held.get(lane);
    long batch = parcel.manifest().batch();
    return found != null
        && found.generation() == parcel.manifest().generation()
        && (found.batch() > batch || (found.batch() == batch && found.shard() >= shard));
  }
}
