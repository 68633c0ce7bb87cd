package example.bundles;

import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.BatchTransaction;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Guarantee;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import dev.outfall.api.connector.Location;
import java.util.Map;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Optional;
import dev.outfall.api.OutageException;
import java.io.OutputStream;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.row.Rows;
import dev.outfall.api.sink.Stager;
import org.apache.spark.sql.types.StructType;
import dev.outfall.api.sink.Terms;
import java.util.UUID;
import static java.nio.charset.StandardCharsets.UTF_8;
import dev.outfall.formats.encode.JsonRowEncoder;
import dev.outfall.formats.encode.LineWriter;
import dev.outfall.formats.encode.RowWriter;
import dev.outfall.formats.encode.Selection;
/** Keeps each flow's bundles in a folder of its own, numbered from 0. Of two writers, only one can create the next. */
record BundleSink(Location root, StructType columns) implements BatchSink {
  private static final ObjectMapper JSON = new ObjectMapper();

  @Override public Terms terms() { return Terms.of(root.label(), Guarantee.EXACTLY_ONCE); }

  @Override public Map<Integer, Receipt> receipts(FlowId flow) throws IOException {
    return receiptBefore(flow, count(flow)).map(receipt -> Map.of(0, receipt)).orElse(Map.of());
  }

  @Override public void prepare(FlowId flow) {
    // A location makes its folders when a file is written.
  }

  @Override public BatchTransaction begin(FlowId flow) throws IOException {
    long number = count(flow);
    Optional<Receipt> found = receiptBefore(flow, number);
    return new BatchTransaction() {
      @Override public Optional<Receipt> receipt() { return found; }

      @Override public Stager stager(long batch) { return new Drafting(root, columns); }

      @Override public void commit(Receipt receipt, List<String> staged) throws IOException {
        Location whole = bundle(flow, number).temporarySibling();
        try (OutputStream out = whole.create()) {
          out.write((JSON.writeValueAsString(receipt) + "\n").getBytes(UTF_8));
          for (String draft : staged) {
            try (InputStream in = root.resolve(draft).open()) {
              in.transferTo(out);
            }
          }
        }
        discard(staged);
        if (!whole.moveIfAbsent(bundle(flow, number))) {
          throw new OutageException("another writer committed first", null);
        }
      }

      @Override public void discard(List<String> staged) throws IOException {
        for (String draft : staged) {
          root.resolve(draft).delete();
        }
      }
    };
  }

  private long count(FlowId flow) throws IOException {
    return root.resolve(flow.key()).list().stream().filter(file -> file.name().matches("\\d+\\.jsonl")).count();
  }

  private Optional<Receipt> receiptBefore(FlowId flow, long number) throws IOException {
    if (number == 0) {
      return Optional.empty();
    }
    try (InputStream in = bundle(flow, number - 1).open()) {
      return Optional.of(JSON.readValue(in, Receipt.class));
    }
  }

  private Location bundle(FlowId flow, long number) { return root.resolve(flow.key()).resolve(number + ".jsonl"); }

  /** Runs in tasks, and writes each shard to a hidden file. */
  private record Drafting(Location root, StructType columns) implements Stager {
    @Override public String stage(int shard, Rows rows) throws IOException {
      String draft = "." + UUID.randomUUID();
      try (RowWriter writer = LineWriter.of(root.resolve(draft), new JsonRowEncoder(Selection.all(columns)))) {
        writer.writeAll(rows);
      }
      return draft;
    }
  }
}
