package dev.outfall.formats.decode;

import dev.outfall.api.source.SplitReader;
import dev.outfall.formats.encode.Selection;
import java.io.IOException;
import java.util.function.Consumer;

/** CSV as in RFC 4180. */
record CsvFormat(String encoding, long skipRows, CsvDialect dialect, Notation notation)
    implements Format {
  @Override
  public SplitReader open(Input input, Columns columns, Consumer<String> warnings) {
    return new CsvRows(this, input, columns, warnings);
  }

  @Override
  public RecordDecoder decoder(Selection columns, Columns.Basis basis, Consumer<String> warnings) {
    return new CsvRecordDecoder(this, columns, basis, warnings);
  }

  @Override
  public void sample(Input input, long records, Sample sample) throws IOException {
    try (CsvRecords csv = new CsvRecords(this, input)) {
      if (csv.start()) {
        new CsvSampler(this, csv, new CsvHeader(dialect, csv)).addTo(sample, records);
      }
    }
  }
}
