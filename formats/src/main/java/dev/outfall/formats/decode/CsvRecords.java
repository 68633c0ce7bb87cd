package dev.outfall.formats.decode;

import static java.util.Objects.requireNonNull;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.outfall.api.RefusedException;
import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A cursor over a CSV file's records, each with its fields, raw text and line. */
final class CsvRecords implements Closeable {
  private static final Pattern LINE_BREAK = Pattern.compile("\r\n?|\n");
  private static final String QUOTE_HINT =
      "close the quote, and double any quote inside a quoted field; set quote = '' if the file does"
          + " not use quotes";

  /** The parser's buffer holds a field and what it reads next, and would otherwise double. */
  private static final int PARSER_HEADROOM = 1 << 16;

  private final CsvFormat format;
  private final Input input;
  private final Lines lines;
  private final boolean trimsStart;
  private final boolean trimsEnd;

  /** The lines, with their endings, that the parser has taken from the current record's on. */
  private final Deque<String> taken = new ArrayDeque<>();

  private int takenChars;

  private @Nullable Iterator<?> parser;
  private String[] fields = new String[16];
  private boolean[] quoted = new boolean[16];
  private int size;
  private long line;
  private boolean malformed;
  private boolean repeat;

  CsvRecords(CsvFormat format, Input input) {
    this(format, input, new InputText(input, format.encoding()));
  }

  CsvRecords(CsvFormat format, Input input, Reader text) {
    this.format = format;
    this.input = input;
    this.lines = new Lines(input, text);
    this.trimsStart = Objects.equals(format.dialect().trimsStart(), true);
    this.trimsEnd = format.dialect().trimsEnd();
  }

  /** Moves to the first record, after the lines to skip. */
  boolean start() throws IOException {
    lines.skip(format.skipRows());
    return next();
  }

  /** Moves to the next record, passing over empty ones unless the dialect keeps them. */
  boolean next() throws IOException {
    while (parse()) {
      if (format.dialect().keepsEmpty() || !isEmpty()) {
        return true;
      }
    }
    return false;
  }

  private boolean parse() throws IOException {
    if (repeat) {
      repeat = false;
      return true;
    }
    if (parser == null) {
      parser = newParser();
    }
    malformed = false;
    try {
      if (!parser.hasNext()) {
        return false;
      }
      parser.next();
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    } catch (CsvParseException e) {
      recover(e);
    }
    if (Limits.mayBeTooLong(takenChars)
        && taken.stream().mapToLong(Limits::bytes).sum() - lines.ending().length()
            > Limits.RECORD_BYTES) {
      throw Limits.recordTooLong(position(), QUOTE_HINT);
    }
    return true;
  }

  /** Makes the next move stay at the current record. */
  void repeat() {
    repeat = true;
  }

  private void recover(CsvParseException e) {
    if (e.getCause() instanceof RuntimeException cause) {
      throw cause;
    }
    if (lines.number() > line) {
      throw new RefusedException(
          position() + ": a quoted field is not closed properly, so the rows after it run together",
          QUOTE_HINT,
          e);
    }
    // The parser has seen no later line, so a new one loses nothing.
    parser = null;
    malformed = true;
  }

  /** Tells whether the record's quotes are wrong, so that its fields mean nothing. */
  boolean isMalformed() {
    return malformed;
  }

  BadValueException quoteProblem() {
    return new BadValueException("a quoted field is not closed, or text follows it", QUOTE_HINT);
  }

  private boolean isEmpty() {
    for (int i = 0; i < size; i++) {
      if (quoted[i] ? !fields[i].isEmpty() : !fields[i].isBlank()) {
        return false;
      }
    }
    return !malformed;
  }

  int size() {
    return size;
  }

  String field(int index) {
    return fields[index];
  }

  List<String> fields() {
    return List.of(Arrays.copyOf(fields, size));
  }

  boolean isQuoted(int index) {
    return quoted[index];
  }

  String raw() {
    // To tell a delimiter or a line's end, the parser may have looked into the next line.
    long breaks =
        fields().stream().mapToLong(field -> LINE_BREAK.matcher(field).results().count()).sum();
    return StringUtils.chomp(
        breaks == 0
            ? taken.element()
            : String.join(
                "", List.copyOf(taken).subList(0, (int) Math.min(taken.size(), breaks + 1))));
  }

  /** Tells whether a line break follows the record. */
  boolean isTerminated() {
    return !lines.ending().isEmpty() || lines.number() >= line + Math.max(1, raw().lines().count());
  }

  long line() {
    return line;
  }

  String label() {
    return input.label();
  }

  String position() {
    return input.position(line);
  }

  private Iterator<?> newParser() {
    return CsvReader.builder()
        .fieldSeparator(format.dialect().delimiter())
        .quoteCharacter(format.dialect().quote())
        .trimWhitespacesAroundQuotes(trimsStart || trimsEnd)
        .allowUnclosedQuote(false)
        .skipEmptyLines(false)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .maxBufferSize(Limits.RECORD_BYTES + PARSER_HEADROOM)
        .build(new FieldCollector(), new LineFeeder())
        .iterator();
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }

  /** Gives the parser one line at a time, so that the record's raw text is known. */
  private final class LineFeeder extends Reader {
    private String current = "";
    private int given;

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
      if (given == current.length()) {
        String text = lines.next();
        if (text == null) {
          return -1;
        }
        if (takenChars + text.length() > Limits.RECORD_BYTES) {
          throw Limits.recordTooLong(position(), QUOTE_HINT);
        }
        if (taken.size() > Limits.RECORD_LINES) {
          throw new RefusedException(
              position() + ": the record has more than " + Limits.RECORD_LINES + " lines",
              QUOTE_HINT);
        }
        current = text.concat(lines.ending());
        given = 0;
        taken.add(current);
        takenChars += current.length();
      }
      int count = Math.min(length, current.length() - given);
      current.getChars(given, given + count, buffer, offset);
      given += count;
      return count;
    }

    @Override
    public void close() {}
  }

  private final class FieldCollector extends AbstractBaseCsvCallbackHandler<FieldCollector> {
    private final long linesBefore = lines.number();

    @Override
    protected void handleBegin(long startingLine) {
      line = linesBefore + startingLine;
      size = 0;
      while (!taken.isEmpty() && lines.number() - taken.size() + 1 < line) {
        takenChars -= taken.remove().length();
      }
    }

    @Override
    protected void handleField(int index, char[] buffer, int offset, int length, boolean inQuotes) {
      if (index == Limits.FIELDS) {
        throw new RefusedException(
            position() + ": the record has more than " + Limits.FIELDS + " fields",
            "check the source's format and delimiter");
      }
      if (index == fields.length) {
        fields = Arrays.copyOf(fields, 2 * index);
        quoted = Arrays.copyOf(quoted, 2 * index);
      }
      String field = new String(buffer, offset, length);
      field = trimsStart && !inQuotes ? field.stripLeading() : field;
      fields[index] = trimsEnd && !inQuotes ? field.stripTrailing() : field;
      quoted[index] = inQuotes;
      size = index + 1;
    }

    @Override
    protected void handleEmpty() {
      handleField(0, new char[0], 0, 0, false);
    }

    @Override
    protected FieldCollector buildRecord() {
      return this;
    }
  }
}
