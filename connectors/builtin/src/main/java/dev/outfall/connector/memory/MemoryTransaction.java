package dev.outfall.connector.memory;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.api.OutageException;
import dev.outfall.api.sink.BatchTransaction;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.Stager;
import dev.outfall.formats.encode.Selection;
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
    return sink.mode() == Mode.UPSERT || sink.retracts()
        ? upserting(files, Selection.of(sink.storedColumns(), sink.key()))
        : appending(files, sink.storedColumns());
  }

  private static Stager appending(SegmentFiles files, StructType columns) {
    return (shard, rows) -> JSON.writeValueAsString(files.writeAppend(columns, rows));
  }

  private static Stager upserting(SegmentFiles files, Selection key) {
    return (shard, rows) -> JSON.writeValueAsString(files.writeUpsert(key, rows));
  }

  @Override
  public void commit(Receipt receipt, List<String> staged) throws Exception {
    List<Change> batch = new ArrayList<>();
    for (String change : staged) {
      batch.add(JSON.readValue(change, Change.class));
    }
    List<Segment> added = batch.stream().map(Change::rows).toList();
    // Each further round means that another commit succeeded, so the table always moves on.
    while (true) {
      Journal.Entry<Table> latest = sink.latest();
      if (latest.content().commits(flow) != found.commits(flow)) {
        throw new OutageException("another writer committed to this flow first", null);
      }
      Table next;
      try {
        next = remaining(latest.content(), batch).plus(flow, receipt, added, sink.maxRows());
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

  private Table remaining(Table table, List<Change> batch) throws Exception {
    return switch (sink.mode()) {
      case APPEND, DEBEZIUM ->
          sink.retracts()
              ? table.withSegments(
                  new Retraction(sink.storedColumns(), files).remaining(table.segments(), batch))
              : table;
      case OVERWRITE -> table.emptied();
      case UPSERT ->
          table.withSegments(
              new Replacement(new Keys(sink.folder(), sink.key()), files)
                  .remaining(table.segments(), batch));
    };
  }
}
