package dev.outfall.engine.delivery;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Rows;
import dev.outfall.api.row.Values;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.api.sink.ShardSink;
import dev.outfall.api.sink.ShardTransaction;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.CopiedRow;
import dev.outfall.engine.outbox.DeadLetters;
import dev.outfall.engine.outbox.EncodedRows;
import dev.outfall.engine.outbox.KeyColumns;
import dev.outfall.engine.outbox.LetterFile;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.spark.RowJson;
import java.io.IOException;
import java.io.Serializable;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.types.StructType;

/**
 * Sends one task's rows of a real-time flow while they are computed.
 *
 * @param drafts where dead letters wait for the batch's manifest
 */
public record LiveDelivery(
    ShardSink sink,
    FlowId flow,
    BadRows badRows,
    StructType columns,
    Location drafts,
    Receipt receipt)
    implements Serializable {

  /**
   * What one task did.
   *
   * @param deadLetters the name of its draft, which exists only if it rejected something
   */
  public record Result(Manifest.Sent sent, String deadLetters) implements Serializable {}

  /**
   * Returns once the destination has every row.
   *
   * @param record names the source's record from which the current row was computed
   */
  public Result send(EncodedRows encoded, Supplier<String> record) {
    int lane = TaskContext.getPartitionId() % sink.terms().lanes();
    try (DeadLetters letters =
            new DeadLetters.Drafts(
                    drafts,
                    LetterFile.Heading.ofRows(LetterFile.Stage.SINK, columns, receipt.batch()))
                .start();
        ShardTransaction transaction = sink.begin(flow, lane)) {
      Passing rows = new Passing(encoded, record, letters);
      transaction.write(rows);
      if (!rows.ended) {
        throw new AssertionError("Cannot commit: the connector left rows unread");
      }
      transaction.commit(receipt);
      return new Result(
          new Manifest.Sent(rows.count - letters.count(), letters.count()), letters.name());
    } catch (RowsRefusedException e) {
      throw new RefusedException(
          "the destination will not take a row that was already on its way: " + e.reason(),
          "nothing is lost: run once without trigger = 'real_time', which can set the row aside");
    } catch (Exception e) {
      throw Failure.explain("sink '" + badRows.sink() + "'", e);
    }
  }

  private final class Passing implements Rows {
    private final EncodedRows encoded;
    private final Supplier<String> record;
    private final DeadLetters letters;
    private final CopiedRow row = new CopiedRow(columns);
    private final KeyColumns key = badRows.keyIn(columns);
    private final RowJson json = new RowJson(columns);
    private final String generation = Long.toHexString(receipt.generation());
    private String lastRecord = "";
    private long rowOfRecord;
    private long count;
    private boolean ended;

    Passing(EncodedRows encoded, Supplier<String> record, DeadLetters letters) {
      this.encoded = encoded;
      this.record = record;
      this.letters = letters;
    }

    @Override
    public boolean next() throws IOException {
      while (encoded.next()) {
        count++;
        String from = record.get();
        rowOfRecord = from.equals(lastRecord) ? rowOfRecord + 1 : 0;
        lastRecord = from;
        String missing = key.firstNull(row.from(encoded).values());
        if (missing == null) {
          return true;
        }
        reject(BadRows.nullKey(missing));
      }
      ended = true;
      return false;
    }

    @Override
    public Values row() {
      return row.values();
    }

    @Override
    public long ordinal() {
      return count - 1;
    }

    @Override
    public String id() {
      return generation + "-" + lastRecord + "-" + rowOfRecord;
    }

    @Override
    public void reject(String reason) throws IOException {
      letters.add(badRows.letter(json.of(row.bytes()), row.bytes(), reason, null));
    }
  }
}
