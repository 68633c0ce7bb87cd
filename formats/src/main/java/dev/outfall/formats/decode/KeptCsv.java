package dev.outfall.formats.decode;

import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.KeptRecord;
import java.io.IOException;
import java.io.StringReader;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link KeptRecord}'s context that says how its CSV file was laid out.
 *
 * @param line where the record starts
 * @param first whether it is the file's first record
 * @param header the header's raw text, if the file had one that is short enough to keep
 * @param width how many fields the first record had, if the file had no header
 * @param quote empty for none
 * @param trims whether white space around quotes was dropped
 * @param cutOff whether the file ended inside the record, before its last field or in quotes
 */
record KeptCsv(
    long line,
    boolean first,
    @Nullable String header,
    @Nullable Integer width,
    long skipRows,
    String delimiter,
    String quote,
    boolean trims,
    boolean cutOff) {
  static final String FORMAT = "csv";

  /** Describes the current record. */
  static KeptCsv of(CsvFormat format, CsvHeader header, CsvRecords csv, int fields) {
    CsvDialect dialect = format.dialect();
    return new KeptCsv(
        csv.line(),
        csv.line() == header.line(),
        dialect.hasHeader() && header.raw().length() <= KeptRecord.LONGEST_DESCRIPTION
            ? header.raw()
            : null,
        dialect.hasHeader() ? null : header.size(),
        format.skipRows(),
        dialect.delimiter(),
        quoteOf(dialect),
        dialect.trims(),
        !csv.isTerminated() && (csv.isMalformed() || csv.size() < fields));
  }

  /** Tells whether the record is now among the lines to skip, or is the header. */
  boolean isNoRowIn(CsvFormat format) {
    return line <= format.skipRows()
        || (first && format.dialect().hasHeader() && format.skipRows() == skipRows);
  }

  /**
   * Returns the header that the file has in a format, if that would cut the same record from it.
   */
  CsvHeader headerIn(CsvFormat format, KeptRecord kept, Input input, Columns columns)
      throws IOException, BadRowException {
    CsvDialect dialect = format.dialect();
    String known = header == null ? kept.text() : header + kept.text();
    KeptEncoding.require(kept, format.encoding(), known);
    boolean splitsAlike =
        delimiter.equals(dialect.delimiter())
            && quote.equals(quoteOf(dialect))
            && trims == dialect.trims();
    if (cutOff) {
      throw kept.lost("its file ends in the middle of it");
    } else if (format.skipRows() != skipRows) {
      throw kept.lost("skip_rows has changed, and its file's new first row was not kept");
    } else if (!splitsAlike && (!quoteOf(dialect).isEmpty() || known.lines().count() > 1)) {
      throw kept.lost(
          "delimiter, quote or trimming has changed, so a quoted line break may cut its file into"
              + " other records");
    } else if (header != null) {
      return parse(header, format, kept, input);
    }
    boolean widthCounts = columns.basis() == Columns.Basis.INFERRED || !input.supplied().isEmpty();
    if (width == null || dialect.hasHeader() || (widthCounts && !splitsAlike)) {
      throw kept.lost("its file's first row was not kept");
    }
    return new CsvHeader(dialect, input.label(), width);
  }

  private CsvHeader parse(String text, CsvFormat format, KeptRecord kept, Input input)
      throws IOException, BadRowException {
    try (CsvRecords csv = new CsvRecords(format, input, new StringReader(text + "\n"))) {
      if (!csv.next()) {
        throw kept.lost("its file's first row was not kept");
      }
      return new CsvHeader(format.dialect(), csv);
    }
  }

  private static String quoteOf(CsvDialect dialect) {
    return dialect.quote() == CsvDialect.NO_QUOTE ? "" : String.valueOf(dialect.quote());
  }
}
