package dev.outfall.formats.decode;

import dev.outfall.api.source.SplitReader;
import java.io.IOException;
import java.util.function.Consumer;

/** Each line is a row with one column. */
record TextFormat(String encoding, long skipRows, Notation notation) implements Format {
  @Override
  public SplitReader open(Input input, Columns columns, Consumer<String> warnings) {
    return new TextRows(this, input, columns);
  }

  @Override
  public void sample(Input input, long records, Sample sample) throws IOException {
    input.bytes().close();
    sample.column("value");
  }
}
