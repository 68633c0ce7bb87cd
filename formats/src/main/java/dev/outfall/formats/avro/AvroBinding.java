package dev.outfall.formats.avro;

import dev.outfall.api.row.RowBuilder;
import dev.outfall.formats.decode.BadValueException;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.Input;
import dev.outfall.formats.decode.Names;
import dev.outfall.formats.decode.SuppliedValues;
import dev.outfall.formats.encode.Selection;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.avro.Schema;

/** Fills rows from the records of one file, and from the values that are supplied with it. */
final class AvroBinding {
  private final SuppliedValues supplied;
  private final int[] suppliedIndexes;
  private final ValueReader reader;

  AvroBinding(Schema writer, Input input, Columns columns, ZoneId zone, Consumer<String> warnings) {
    if (columns.basis() == Columns.Basis.INFERRED) {
      columns.requireAll(AvroFileRows.columnsOf(writer, input.label()), input.label());
    }
    Names names = new Names(columns.schema());
    Set<Integer> own = new HashSet<>();
    if (writer.getType() == Schema.Type.RECORD) {
      writer.getFields().forEach(field -> own.add(names.indexOf(field.name())));
    }
    supplied = new SuppliedValues(input, columns, zone);
    Selection lacking =
        new Selection(
            columns.schema(),
            IntStream.of(supplied.indexes(true)).boxed().filter(i -> !own.contains(i)).toList());
    suppliedIndexes = lacking.indexes();
    reader =
        new RecordReaders(columns.basis(), lack -> warnings.accept(input.label() + " " + lack))
            .row(writer, lacking.rest());
  }

  void fill(AvroInput record, RowBuilder row) throws BadValueException {
    reader.read(record, row, 0);
    for (int index : suppliedIndexes) {
      supplied.set(row, index);
    }
  }
}
