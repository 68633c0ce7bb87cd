package dev.outfall.connector.memory;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.api.OutageException;
import dev.outfall.api.sink.BatchTransaction;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.Stager;
import dev.outfall.formats.journal.Journal;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/** Adds one flow's batch to the table, around whatever other flows commit meanwhile. */
final class MemoryTransaction implements BatchTransaction {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final MemorySink sink;
  private final String flow;
  private final Table found;
  private final SegmentFiles files;

  MemoryTransaction(MemorySink sink, String flow) throws IOException {
    this.sink = sink;
    this.flow = flow;
    found = sink.latest().content();
    files = new SegmentFiles(sink.folder(), flow, found.commits(flow) + 1);
  }

  @Override
  public Optional<Receipt> receipt() {
    return found.receipt(flow);
  }

  @Override
  public Stager stager(long batch) {
    return stager(files, sink.storedColumns());
  }

  private static Stager stager(SegmentFiles files, StructType columns) {
    return (shard, rows) -> JSON.writeValueAsString(files.write(columns, rows));
  }

  @Override
  public void commit(Receipt receipt, List<String> staged) throws IOException {
    List<Segment> batch = new ArrayList<>();
    for (String segment : staged) {
      batch.add(JSON.readValue(segment, Segment.class));
    }
    // Each further round means that another commit succeeded, so the table always moves on.
    while (true) {
      Journal.Entry<Table> latest = sink.latest();
      if (latest.content().commits(flow) != found.commits(flow)) {
        throw new OutageException("another writer committed to this flow first", null);
      }
      Table before = sink.overwrites() ? latest.content().emptied() : latest.content();
      Table next = before.plus(flow, receipt, batch, sink.maxRows());
      try {
        next = next.withSegments(files.compact(next.segments()));
      } catch (NoSuchFileException e) {
        sink.requireSuperseded(latest, e);
        continue;
      }
      if (sink.journal().append(latest.number(), next)) {
        SegmentFiles.prune(sink.folder(), next);
        return;
      }
    }
  }
}
