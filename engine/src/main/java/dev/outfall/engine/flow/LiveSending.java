package dev.outfall.engine.flow;

import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.ShardSink;
import dev.outfall.engine.RunContext;
import dev.outfall.engine.delivery.BadRows;
import dev.outfall.engine.delivery.LiveDelivery;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.spark.Frames;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Hands a real-time flow's rows to its sink as they are computed, so that none is sealed. */
final class LiveSending implements BatchWriter {
  private final PlannedFlow flow;
  private final PlannedSink planned;
  private final ShardSink sink;
  private final RunContext run;
  private final long generation;

  LiveSending(
      PlannedFlow flow, PlannedSink planned, ShardSink sink, RunContext run, long generation) {
    this.flow = flow;
    this.planned = planned;
    this.sink = sink;
    this.run = run;
    this.generation = generation;
  }

  @Override
  public Written write(Dataset<Row> rows, long batch) {
    BatchWriter.requireNoShuffle(rows, "which would hold them back");
    LiveDelivery delivery =
        new LiveDelivery(
            sink,
            flow.folder().id(run.pipeline()),
            BadRows.of(planned, run),
            planned.columns(),
            flow.folder().shards(batch),
            new Receipt(generation, batch, 0, 0));
    List<LiveDelivery.Result> results =
        Frames.collect(
            rows, encoded -> List.of(delivery.send(encoded, LiveStretch::lastRecord)).iterator());
    return new Written(
        List.of(),
        results.stream()
            .map(LiveDelivery.Result::sent)
            .reduce(Manifest.Sent.NONE, Manifest.Sent::plus),
        results.stream()
            .filter(result -> result.sent().rejected() > 0)
            .map(LiveDelivery.Result::deadLetters)
            .toList());
  }
}
