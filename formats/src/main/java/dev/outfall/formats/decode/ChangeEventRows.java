package dev.outfall.formats.decode;

import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.KeptRecord;
import dev.outfall.api.source.SourceContext;
import dev.outfall.api.source.SplitReader;
import dev.outfall.formats.encode.Selection;
import java.io.IOException;
import java.io.Reader;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a file's change events. */
final class ChangeEventRows implements SplitReader {
  /** The part of a {@link KeptRecord}'s context that holds the event's {@code _sequence}. */
  private record KeptSequence(long sequence) {}

  private static final String FORMAT = "debezium";

  private final String encoding;
  private final Input input;
  private final Reader text;
  private final SuppliedValues supplied;
  private final int[] suppliedIndexes;
  private final ChangeEventDecoder events;
  private final int sequenceIndex;
  private long sequence;
  private @Nullable JsonRecords records;

  ChangeEventRows(
      ChangeEventFormat format,
      Input input,
      Columns columns,
      long base,
      Consumer<String> warnings) {
    this.encoding = format.encoding();
    this.input = input;
    this.text = new InputText(input, format.encoding());
    int declared = columns.schema().fieldIndex(SourceContext.OPERATION);
    this.supplied = new SuppliedValues(input, columns, format.json().notation().zone());
    this.suppliedIndexes = IntStream.range(0, declared).filter(supplied::has).toArray();
    this.events =
        new ChangeEventDecoder(
            format,
            Selection.all(columns.schema()),
            supplied::has,
            warning -> warnings.accept(input.label() + ": " + warning));
    this.sequenceIndex = columns.schema().fieldIndex(SourceContext.SEQUENCE);
    this.sequence = base;
  }

  @Override
  public boolean next(RowBuilder row) throws IOException, BadRowException {
    if (records == null) {
      records = JsonRecords.of(input, text);
    }
    for (String record = records.next(); record != null; record = records.next()) {
      sequence++;
      try {
        if (events.decode(record, row)) {
          complete(row);
          return true;
        }
      } catch (BadValueException e) {
        throw KeptRecord.keep(
            e.orHint("mend the value, or declare the column as STRING")
                .toBadRow(record, records.position()),
            FORMAT,
            KeptFolders.of(input),
            new KeptEncoding(encoding),
            new KeptSequence(sequence));
      }
    }
    events.finish();
    return false;
  }

  /** Reads a rejected event in place of the input. */
  boolean reread(KeptRecord kept, RowBuilder row) throws IOException, BadRowException {
    kept.requireFormat(FORMAT);
    KeptEncoding.require(kept, encoding, kept.text());
    records = JsonRecords.of(kept);
    sequence = kept.part(KeptSequence.class).sequence() - 1;
    return next(row);
  }

  private void complete(RowBuilder row) {
    row.setLong(sequenceIndex, sequence);
    for (int index : suppliedIndexes) {
      if (!events.had(index)) {
        supplied.set(row, index);
      }
    }
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}
