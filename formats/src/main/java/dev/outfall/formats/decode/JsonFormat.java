package dev.outfall.formats.decode;

import com.fasterxml.jackson.core.JsonParser;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.KeptRecord;
import dev.outfall.api.source.SplitReader;
import dev.outfall.formats.encode.Selection;
import java.io.IOException;
import java.io.Reader;
import java.util.function.Consumer;

/** JSON Lines, an array of objects, or objects one after another. */
record JsonFormat(String encoding, Notation notation) implements Format {
  @Override
  public SplitReader open(Input input, Columns columns, Consumer<String> warnings) {
    return new JsonRows(this, input, columns, warnings);
  }

  @Override
  public boolean reread(
      KeptRecord kept, Input input, Columns columns, Consumer<String> warnings, RowBuilder row)
      throws IOException, BadRowException {
    try (JsonRows rows = new JsonRows(this, input, columns, warnings)) {
      return rows.reread(kept, row);
    }
  }

  @Override
  public RecordDecoder decoder(Selection columns, Columns.Basis basis, Consumer<String> warnings) {
    return new JsonRecordDecoder(notation, columns, basis, warnings);
  }

  @Override
  public void sample(Input input, long records, Sample sample) throws IOException {
    try (Reader text = new InputText(input, encoding)) {
      sample(JsonRecords.of(input, text), records, sample);
    }
  }

  static void sample(JsonRecords source, long records, Sample sample) throws IOException {
    String record;
    for (long i = 0; i < records && (record = source.next()) != null; i++) {
      sample(record, sample);
    }
  }

  /** Adds a record, unless it is malformed: a part of a record is no guide to the columns. */
  static void sample(String record, Sample sample) throws IOException {
    if (Json.isObject(record)) {
      try (JsonParser json = Json.FACTORY.createParser(record)) {
        json.nextToken();
        sample.addObject(json);
      }
    }
  }
}
