package dev.outfall.formats.message;

import dev.outfall.api.row.Kind;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.Format;
import dev.outfall.formats.encode.Selection;
import java.util.function.Consumer;

/** Messages that each are the value of one column: unchanged if it is BINARY, and else as text. */
record WholeMessages(Format text) implements MessageFormat {
  @Override
  public MessageDecoder decoder(Selection columns, Consumer<String> warnings) {
    if (columns.positions().size() != 1) {
      throw new IllegalArgumentException(
          "Cannot fill these columns from one value: " + columns.columns().toDDL());
    }
    int index = columns.positions().get(0);
    return Kind.of(columns.row().apply(index).dataType()) == Kind.BINARY
        ? (message, row) -> row.setBytes(index, message)
        : new TextualMessages(text, Columns.Basis.DECLARED).decoder(columns, warnings);
  }
}
