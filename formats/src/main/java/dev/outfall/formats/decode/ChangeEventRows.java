package dev.outfall.formats.decode;

import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.BadRowException;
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
        throw e.orHint("mend the value, or declare the column as STRING")
            .toBadRow(record, records.position());
      }
    }
    events.finish();
    return false;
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
