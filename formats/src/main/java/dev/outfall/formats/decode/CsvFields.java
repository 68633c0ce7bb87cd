package dev.outfall.formats.decode;

import java.util.Objects;
import org.apache.commons.lang3.StringUtils;

/**
 * Splits a text that holds one CSV record, by the rules for a file. The parser of files cannot
 * serve: it looks past a record's end, and a new one for each record costs more than the record.
 */
final class CsvFields {
  private final String delimiter;
  private final char quote;
  private final boolean trimsStart;
  private final boolean trimsEnd;
  private final String[] fields;
  private final boolean[] quoted;
  private String text = "";
  private int at;
  private int size;

  /** Prepares to keep the first fields of each record, and to count the others. */
  CsvFields(CsvDialect dialect, int kept) {
    this.delimiter = dialect.delimiter();
    this.quote = dialect.quote();
    this.trimsStart = Objects.equals(dialect.trimsStart(), true);
    this.trimsEnd = dialect.trimsEnd();
    this.fields = new String[kept];
    this.quoted = new boolean[kept];
  }

  /** Moves to a record, which may end in a line break. */
  void split(String record) throws BadValueException {
    text = StringUtils.chomp(record);
    at = text.startsWith("\uFEFF") ? 1 : 0;
    size = 0;
    boolean hasBreak = hasBreak(text);
    do {
      boolean inQuotes = opensQuote();
      String field = inQuotes ? quotedField() : bareField(hasBreak);
      if (size < fields.length) {
        fields[size] = field;
        quoted[size] = inQuotes;
      }
      size++;
      at += delimiter.length();
    } while (at <= text.length());
  }

  int size() {
    return size;
  }

  String field(int index) {
    return fields[index];
  }

  boolean isQuoted(int index) {
    return quoted[index];
  }

  private boolean opensQuote() {
    int start = afterPadding(at);
    if (quote == CsvDialect.NO_QUOTE || start == text.length() || text.charAt(start) != quote) {
      return false;
    }
    at = start + 1;
    return true;
  }

  private String bareField(boolean mayHaveBreak) throws BadValueException {
    int next = text.indexOf(delimiter, at);
    String field = text.substring(at, next < 0 ? text.length() : next);
    at += field.length();
    if (mayHaveBreak && hasBreak(field)) {
      throw new BadValueException(
          "the record has a line break outside quotes",
          "if it holds several rows, read it with format = 'text' and split it in the query");
    }
    field = trimsStart ? field.stripLeading() : field;
    return trimsEnd ? field.stripTrailing() : field;
  }

  private String quotedField() throws BadValueException {
    StringBuilder field = new StringBuilder();
    for (int end; (end = text.indexOf(quote, at)) >= 0; at = end + 2) {
      field.append(text, at, end);
      if (end + 1 < text.length() && text.charAt(end + 1) == quote) {
        field.append(quote);
        continue;
      }
      at = afterPadding(end + 1);
      if (at == text.length() || text.startsWith(delimiter, at)) {
        return field.toString();
      }
      break;
    }
    throw new BadValueException(
        "a quoted field is not closed, or text follows it",
        "check the delimiter; set quote = '' if the records do not use quotes");
  }

  /** Passes over the white space around a quoted field, where the dialect drops it. */
  private int afterPadding(int from) {
    int end = from;
    while ((trimsStart || trimsEnd)
        && end < text.length()
        && (text.charAt(end) == ' ' || text.charAt(end) == '\t')
        && !text.startsWith(delimiter, end)) {
      end++;
    }
    return end;
  }

  private static boolean hasBreak(String text) {
    return text.indexOf('\n') >= 0 || text.indexOf('\r') >= 0;
  }
}
