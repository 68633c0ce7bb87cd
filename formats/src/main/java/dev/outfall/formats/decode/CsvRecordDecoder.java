package dev.outfall.formats.decode;

import dev.outfall.api.row.Kind;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.formats.encode.Selection;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructField;

/** Reads texts that each hold one CSV record, whose fields fill the columns by position. */
final class CsvRecordDecoder implements RecordDecoder {
  private final CsvDialect dialect;
  private final CsvFields csv;
  private final StructField[] columns;
  private final int[] positions;
  private final Kind[] kinds;
  private final TextDecoder[] decoders;
  private final boolean readBack;
  private final Consumer<String> warnings;
  private boolean anyRow;

  /** Whether each field so far that follows a delimiter starts with a space. */
  private boolean spaced;

  CsvRecordDecoder(
      CsvFormat format, Selection chosen, Columns.Basis basis, Consumer<String> warnings) {
    this.dialect = format.dialect();
    this.columns = chosen.columns().fields();
    this.positions = chosen.indexes();
    this.csv = new CsvFields(dialect, columns.length);
    this.kinds = Stream.of(columns).map(column -> Kind.of(column.dataType())).toArray(Kind[]::new);
    this.decoders =
        Stream.of(columns)
            .map(column -> basis.decoder(column.dataType(), format.notation()))
            .toArray(TextDecoder[]::new);
    this.readBack = basis == Columns.Basis.READ_BACK;
    this.warnings = warnings;
    this.spaced =
        !readBack
            && dialect.trimsStart() == null
            && Stream.of(kinds).skip(1).anyMatch(Kind.STRING::equals);
  }

  @Override
  public void decode(String text, RowBuilder row) throws BadValueException {
    csv.split(text);
    int size = csv.size();
    // A sink's earlier records lack the columns that it gained later.
    if (size != columns.length && !readBack) {
      throw new BadValueException(
          "the record has " + size + (size == 1 ? " field" : " fields") + ", not " + columns.length,
          "check the delimiter, and declare a column for each field, in their order");
    }
    boolean empty = !dialect.keepsEmpty();
    for (int i = 0; i < Math.min(size, columns.length); i++) {
      set(i, row);
      empty = empty && csv.field(i).isBlank();
      spaced = spaced && (i == 0 || csv.field(i).startsWith(" "));
    }
    if (empty) {
      throw new BadValueException(
          "the record holds no value", "set keep_empty = true to take it as a row");
    }
    anyRow = true;
  }

  private void set(int index, RowBuilder row) throws BadValueException {
    try {
      if (!dialect.isNull(csv.field(index), csv.isQuoted(index), kinds[index])) {
        decoders[index].decode(csv.field(index), row, positions[index]);
      } else if (!columns[index].nullable()) {
        throw BadValueException.missing();
      }
    } catch (BadValueException e) {
      throw e.in(columns[index].name())
          .orHint("if this text stands for no value, set nullValue to it; else " + AS_STRING);
    }
  }

  @Override
  public void finish() {
    if (anyRow && spaced) {
      warnings.accept(
          "a space follows each delimiter and is kept in STRING columns; set delimiter = '"
              + dialect.delimiter()
              + " ' to drop it, or ignoreLeadingWhiteSpace = false to keep it");
    }
  }
}
