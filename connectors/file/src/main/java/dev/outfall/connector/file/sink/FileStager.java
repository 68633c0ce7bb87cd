package dev.outfall.connector.file.sink;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Rows;
import dev.outfall.api.sink.Stager;
import dev.outfall.formats.encode.RowWriter;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.encode.UnencodableException;
import dev.outfall.formats.partition.PartitionRuns;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;

/** Writes a shard as one staged file for each of its partitions. */
record FileStager(Layout layout, Location staging, String attempt, long batch) implements Stager {
  private static final ObjectMapper JSON = new ObjectMapper();

  static List<Commit.Move> moves(String staged) throws IOException {
    return List.of(JSON.readValue(staged, Commit.Move[].class));
  }

  @Override
  public String stage(int shard, Rows rows) throws IOException {
    List<Commit.Move> moves = new ArrayList<>();
    Selection stored = layout.partitioning().selection().rest();
    PartitionRuns runs = new PartitionRuns(rows, layout.partitioning().selection());
    while (runs.nextRun()) {
      try {
        write(layout.partitioning().folder(runs.row()), shard, runs, stored).ifPresent(moves::add);
      } catch (UnencodableException badPartition) {
        while (runs.next()) {
          runs.reject(badPartition.reason());
        }
      }
    }
    return JSON.writeValueAsString(moves);
  }

  private Optional<Commit.Move> write(String folder, int shard, Rows run, Selection stored)
      throws IOException {
    // A folder that this machine cannot name must fail now, and not after the commit.
    layout.root().resolve(folder).stat();
    UUID id = UUID.randomUUID();
    String name = FlowFolder.stagedName(attempt, id);
    Location file = staging.resolve(name);
    long written;
    try (RowWriter writer = layout.format().create(file, stored)) {
      written = writer.writeAll(run);
    }
    if (written == 0) {
      file.delete();
      return Optional.empty();
    }
    String target =
        String.format(
            Locale.ROOT,
            "%spart-%010d-%05d-%s.%s",
            folder,
            batch,
            shard,
            id,
            layout.format().name());
    return Optional.of(new Commit.Move(name, target));
  }
}
