package dev.outfall.engine.flow;

import dev.outfall.engine.letters.Redrive;
import dev.outfall.engine.outbox.Amendment;
import dev.outfall.engine.outbox.LetterFile;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Puts the records that a flow's sources rejected through its query, and writes what comes of them.
 */
final class RecordRedrive implements BatchWriter {
  /** The letters of one batch. */
  private record Group(int input, long asOf, List<LetterFile> files, long size) {}

  private final Station station;
  private final Redrive redrive;
  private final Deque<Group> groups = new ArrayDeque<>();
  private long superseded;

  /**
   * Where a key's last row wins, a record gives way to all that came after it, so those of each
   * batch go by themselves, the newest first. Otherwise an input's records go together.
   */
  RecordRedrive(Station station, Redrive redrive, List<LetterFile> files) throws IOException {
    this.station = station;
    this.redrive = redrive;
    Map<LetterFile.Heading, List<LetterFile>> together =
        new TreeMap<>(
            Comparator.comparingLong(LetterFile.Heading::asOf)
                .reversed()
                .thenComparingInt(LetterFile.Heading::input));
    for (LetterFile file : files) {
      LetterFile.Heading heading = file.heading();
      together
          .computeIfAbsent(
              station.flow().keepsLastRows()
                  ? heading
                  : LetterFile.Heading.ofRecords(heading.input(), 0),
              unused -> new ArrayList<>())
          .add(file);
    }
    for (Map.Entry<LetterFile.Heading, List<LetterFile>> group : together.entrySet()) {
      groups.add(
          new Group(
              group.getKey().input(),
              group.getKey().asOf(),
              group.getValue(),
              LetterFile.count(group.getValue())));
    }
  }

  /** Returns what an input reads in the next batch. */
  List<LetterFile> due(int input) {
    return groups.isEmpty() || groups.getFirst().input() != input
        ? List.of()
        : groups.getFirst().files();
  }

  long asOf() {
    return station.flow().keepsLastRows()
        ? groups.getFirst().asOf()
        : station.outbox().lastBatch() + 1;
  }

  long size() {
    return groups.getFirst().size();
  }

  Amendment amendment() {
    return new Amendment(
        Amendment.Purpose.REREAD,
        asOf(),
        0,
        0,
        groups.getFirst().files().stream().map(LetterFile::name).toList());
  }

  @Override
  public Written write(Dataset<Row> rows, long batch) {
    ShardSealing sealing = new ShardSealing(station);
    if (!station.flow().keepsLastRows()) {
      return sealing.write(rows, batch);
    }
    station.requireDelivery();
    return ShardSealing.holding(
        rows,
        held -> {
          Superseded sorted = Superseded.among(station, sealing.reduce(held), asOf());
          Written written = sorted.withDoubts(sealing.writeReady(sorted.current(), batch), batch);
          superseded =
              held.count()
                  - written.sent().rejected()
                  - written.shards().stream().mapToLong(shard -> shard.file().rows()).sum();
          return written;
        });
  }

  void sealed() {
    Group group = groups.removeFirst();
    redrive.sealed(
        station.flow().folder(),
        station.flow().inputs().get(group.input()).name(),
        station.outbox().lastBatch(),
        group.size(),
        superseded);
  }
}
