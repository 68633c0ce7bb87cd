package dev.outfall.formats.decode;

import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.KeptRecord;
import dev.outfall.api.source.SplitReader;
import dev.outfall.formats.encode.Selection;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.spark.sql.types.StructField;

/** Each line is a row with one column. */
record TextFormat(String encoding, long skipRows, Notation notation) implements Format {
  @Override
  public SplitReader open(Input input, Columns columns, Consumer<String> warnings) {
    return new TextRows(this, input, columns);
  }

  @Override
  public boolean reread(
      KeptRecord kept, Input input, Columns columns, Consumer<String> warnings, RowBuilder row)
      throws IOException, BadRowException {
    try (TextRows rows = new TextRows(this, input, columns)) {
      return rows.reread(kept, row);
    }
  }

  @Override
  public RecordDecoder decoder(Selection columns, Columns.Basis basis, Consumer<String> warnings) {
    int index = columns.positions().get(0);
    StructField column = columns.row().apply(index);
    TextDecoder decoder = TextDecoder.of(column.dataType(), notation);
    return (text, row) -> {
      try {
        decoder.decode(text, row, index);
      } catch (BadValueException e) {
        throw e.in(column.name()).orHint(RecordDecoder.AS_STRING);
      }
    };
  }

  @Override
  public void sample(Input input, long records, Sample sample) throws IOException {
    input.bytes().close();
    sample.column("value");
  }
}
