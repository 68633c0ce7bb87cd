package dev.outfall.engine.flow;

import dev.outfall.api.sink.Mode;
import dev.outfall.engine.letters.Redrive;
import dev.outfall.engine.outbox.Amendment;
import dev.outfall.engine.outbox.DeliveredShard;
import dev.outfall.engine.outbox.KeyLedger;
import dev.outfall.engine.outbox.LetterFile;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.outbox.Role;
import dev.outfall.engine.outbox.Tally;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.Work;
import dev.outfall.engine.spark.Check;
import dev.outfall.engine.spark.StoredRows;
import dev.outfall.engine.storage.Output;
import dev.outfall.engine.table.KeyedChanges;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/**
 * Tries one flow's dead letters again. Each batch retires those that it holds, so it can be
 * interrupted and begun anew.
 */
record FlowRedrive(Station station, Sealer sealer, Redrive redrive) {
  void run() throws Exception {
    List<LetterFile> records = due(LetterFile.Stage.SOURCE);
    if (!records.isEmpty() && station.flow().work() instanceof Work.Stream stream) {
      new StreamQuery(station, sealer, stream, false)
          .reread(new RecordRedrive(station, redrive, records));
    }
    Mode mode = station.flow().output().mode();
    if (mode == Mode.OVERWRITE) {
      sendResultAgain();
    } else if (mode == Mode.DEBEZIUM) {
      sendAgain(due(LetterFile.Stage.SINK), false);
      sendAgain(due(LetterFile.Stage.EXPECTATION), true);
    } else {
      sendAgain(due(LetterFile.Stage.EXPECTATION, LetterFile.Stage.SINK), false);
    }
  }

  private List<LetterFile> due(LetterFile.Stage... stages) throws IOException {
    return LetterFile.at(redrive.due(station.flow().folder()), stages);
  }

  /**
   * Where a key's last row wins, the letters of each batch go by themselves, the newest first.
   *
   * @param becomeEvents whether they are rows that have yet to be made into change events
   */
  private void sendAgain(List<LetterFile> files, boolean becomeEvents)
      throws IOException, InterruptedException {
    boolean lastWins = KeyLedger.of(station.outbox()).isPresent();
    Map<Long, List<LetterFile>> byBatch = new TreeMap<>(Comparator.reverseOrder());
    for (LetterFile file : files) {
      byBatch
          .computeIfAbsent(
              lastWins ? file.heading().asOf() : sealer.nextBatch(), unused -> new ArrayList<>())
          .add(file);
    }
    for (Map.Entry<Long, List<LetterFile>> group : byBatch.entrySet()) {
      if (station.awaitDelivery()) {
        sendAgain(group.getValue(), group.getKey(), becomeEvents);
      }
    }
  }

  private void sendAgain(List<LetterFile> files, long asOf, boolean becomeEvents)
      throws IOException {
    PlannedSink sink = station.sink();
    Output output = station.flow().output();
    Superseded sorted =
        Superseded.among(
            station,
            StoredRows.ofLetters(
                    station.run().spark(), files, becomeEvents ? sink.rowColumns() : sink.columns())
                .drop(StoredRows.AS_OF),
            asOf);
    Dataset<Row> current = sorted.current().persist();
    try {
      Column role =
          functions
              .when(functions.col(StoredRows.DELETE), Role.DELETE.value())
              .otherwise(Role.PUT.value());
      Dataset<Row> rows =
          (output.mode() == Mode.UPSERT ? current.withColumn(Role.COLUMN, role) : current)
              .drop(StoredRows.DELETE);
      boolean areEvents = output.mode() == Mode.DEBEZIUM && !becomeEvents;
      long count = current.count() + sorted.inDoubt().map(Dataset::count).orElse(0L);
      seal(
          (passed, batch) ->
              sorted.withDoubts(
                  new ShardSealing(station)
                      .writeReady(
                          becomeEvents
                              ? KeyedChanges.events(passed, output.key(), Instant.now())
                              : passed,
                          batch),
                  batch),
          rows,
          areEvents ? List.of() : sink.checks().stream().map(Check::lenient).toList(),
          files,
          asOf,
          0,
          count);
    } finally {
      current.unpersist();
    }
  }

  /** The rows that an earlier result lost are superseded by the last one. */
  private void sendResultAgain() throws IOException, InterruptedException {
    if (due(LetterFile.Stage.SINK).isEmpty() || !station.awaitDelivery()) {
      return;
    }
    Outbox outbox = station.outbox();
    List<DeliveredShard> result = outbox.deliveredSince(outbox.cursor().firstStanding());
    Tally before = Tally.of(result);
    seal(
        new ShardSealing(station)::writeReady,
        StoredRows.of(station.run().spark(), result, station.sink().columns(), true),
        List.of(),
        LetterFile.at(LetterFile.standing(outbox.folder()), LetterFile.Stage.SINK),
        sealer.nextBatch(),
        before.committed(),
        before.rejected());
  }

  private void seal(
      BatchWriter writer,
      Dataset<Row> rows,
      List<Check> checks,
      List<LetterFile> retired,
      long asOf,
      long committedBefore,
      long rejectedBefore)
      throws IOException {
    long batch = sealer.nextBatch();
    long tried = LetterFile.count(retired);
    sealer.amend(
        writer,
        rows,
        checks,
        new Amendment(
            Amendment.Purpose.REDRIVE,
            asOf,
            committedBefore,
            rejectedBefore,
            retired.stream().map(LetterFile::name).toList()));
    redrive.sealed(
        station.flow().folder(),
        station.sink().factory().name(),
        batch,
        tried,
        tried - rejectedBefore);
  }
}
