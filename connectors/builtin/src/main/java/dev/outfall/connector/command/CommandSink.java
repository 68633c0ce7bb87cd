package dev.outfall.connector.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.RefusedException;
import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Rows;
import dev.outfall.api.sink.BatchId;
import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.BatchTransaction;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.FrameSink;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.api.sink.Stager;
import dev.outfall.api.sink.Terms;
import dev.outfall.formats.encode.JsonRowEncoder;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.encode.UnencodableException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;

/**
 * Gives a program each batch whole. If it finds bad rows there, it gets the batch again in parts,
 * and commits the good ones.
 *
 * @param spool where a batch waits for the program
 */
record CommandSink(Program program, Path spool, StructType columns, Mode mode)
    implements BatchSink {
  private static final byte[] KEPT = (",\"" + FrameSink.DELETED + "\":false}\n").getBytes(UTF_8);
  private static final byte[] REMOVED = (",\"" + FrameSink.DELETED + "\":true}\n").getBytes(UTF_8);
  private static final byte[] PLAIN = "}\n".getBytes(UTF_8);

  /**
   * The command is left out, since a variable in it may be a secret, and since mending it makes no
   * other target.
   */
  @Override
  public Terms terms() {
    return Terms.of("its command", Guarantee.AT_LEAST_ONCE)
        .withLanes(1)
        .withHowToReset("remove what the command has written");
  }

  @Override
  public Map<Integer, Receipt> receipts(FlowId flow) {
    return Map.of();
  }

  @Override
  public void prepare(FlowId flow) throws IOException {
    Files.createDirectories(spool);
    try (Stream<Path> files = Files.list(spool)) {
      for (Path left :
          files.filter(file -> file.getFileName().toString().startsWith(prefix(flow))).toList()) {
        Files.deleteIfExists(left);
      }
    }
  }

  @Override
  public BatchTransaction begin(FlowId flow) throws IOException {
    return new Attempt(flow, Files.createTempFile(spool, prefix(flow), ".jsonl"));
  }

  private static String prefix(FlowId flow) {
    return "outfall-" + UUID.nameUUIDFromBytes(flow.key().getBytes(UTF_8));
  }

  /** With one lane, its stager runs on the driver and in order. */
  private final class Attempt implements BatchTransaction {
    private final FlowId flow;
    private final Path input;
    private boolean inParts;

    Attempt(FlowId flow, Path input) {
      this.flow = flow;
      this.input = input;
    }

    @Override
    public Optional<Receipt> receipt() {
      return Optional.empty();
    }

    @Override
    public Stager stager(long batch) {
      return (shard, rows) -> {
        Optional<String> part = write(rows);
        if (inParts && part.isPresent()) {
          run(batch + "-" + part.get());
        }
        return "";
      };
    }

    @Override
    public void commit(Receipt receipt, List<String> staged)
        throws IOException, InterruptedException, RowsRefusedException {
      if (inParts || (mode != Mode.OVERWRITE && Files.size(input) == 0)) {
        return;
      }
      try {
        run(new BatchId(flow, receipt.generation(), receipt.batch(), receipt.manifest()).key());
      } catch (RowsRefusedException e) {
        if (mode == Mode.OVERWRITE) {
          throw new RefusedException(
              e.reason(),
              "the batch is kept, and an overwrite cannot be tried in parts: mend the command, and"
                  + " run again");
        }
        inParts = true;
        throw e;
      }
    }

    /** Returns a name for just these rows, if there are any. */
    private Optional<String> write(Rows rows) throws IOException {
      JsonRowEncoder encoder = new JsonRowEncoder(Selection.all(columns));
      String first = null;
      long count = 0;
      try (OutputStream out =
          new BufferedOutputStream(
              Files.newOutputStream(
                  input,
                  inParts ? StandardOpenOption.TRUNCATE_EXISTING : StandardOpenOption.APPEND))) {
        while (rows.next()) {
          try {
            Bytes object = encoder.encode(rows.row());
            out.write(object.array(), object.offset(), object.length() - 1);
            out.write(mode != Mode.UPSERT ? PLAIN : rows.isDelete() ? REMOVED : KEPT);
            first = first == null ? rows.id() : first;
            count++;
          } catch (UnencodableException e) {
            rows.reject(e.reason());
          }
        }
      }
      return first == null ? Optional.empty() : Optional.of(first + "-" + count);
    }

    private void run(String id) throws IOException, InterruptedException, RowsRefusedException {
      program.run(
          input,
          Map.of(
              "OUTFALL_BATCH_ID",
              id,
              "OUTFALL_PIPELINE",
              flow.pipeline(),
              "OUTFALL_SINK",
              flow.sink(),
              "OUTFALL_TYPE",
              mode.toString()));
    }

    @Override
    public void close() throws IOException {
      Files.deleteIfExists(input);
    }
  }
}
