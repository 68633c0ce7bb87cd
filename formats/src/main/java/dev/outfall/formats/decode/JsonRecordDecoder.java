package dev.outfall.formats.decode;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.formats.encode.Selection;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.function.Consumer;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Reads texts that each hold one JSON object. One parser serves them all, until one is bad. */
final class JsonRecordDecoder implements RecordDecoder {
  private static final Writer NOWHERE = Writer.nullWriter();

  private final JsonStruct struct;
  private final boolean readBack;
  private final Consumer<String> warnings;
  private final CurrentText input = new CurrentText();
  private @Nullable JsonParser parser;
  private boolean anyRow;

  JsonRecordDecoder(
      Notation notation, Selection columns, Columns.Basis basis, Consumer<String> warnings) {
    JsonDecoders values = new JsonDecoders(basis, notation, new NotationWatch());
    this.struct = new JsonStruct(columns, values, "", index -> false);
    this.readBack = basis == Columns.Basis.READ_BACK;
    this.warnings = warnings;
  }

  @Override
  public void decode(String text, RowBuilder row) throws BadValueException {
    input.replace(text);
    try {
      // Only a long text can have too many tokens, and only a parser of its own can count them.
      boolean counts = text.length() > Limits.RECORD_PARTS;
      JsonParser json =
          counts
              ? Json.FACTORY.createParser(input)
              : parser == null ? Json.MANY_RECORDS.createParser(input) : parser;
      parser = null;
      fill(json, row);
      parser = counts ? null : json;
      anyRow = true;
    } catch (JsonProcessingException e) {
      throw new BadValueException(Json.describe(e), null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void fill(JsonParser json, RowBuilder row) throws IOException, BadValueException {
    if (json.nextToken() != JsonToken.START_OBJECT) {
      throw new BadValueException(
          "the record is not a JSON object",
          "read it with format = 'text', and take it apart in the query");
    }
    int found;
    try {
      found = struct.fill(json, row);
    } catch (BadValueException e) {
      throw e.orHint(AS_STRING);
    }
    // Asking for another token would end the input, and with it the parser.
    if (json.releaseBuffered(NOWHERE) > 0 || !input.isUsedUp()) {
      throw new BadValueException("more text follows the JSON object", null);
    }
    if (found == 0 && !readBack) {
      throw struct.noKeyFound();
    }
  }

  @Override
  public void finish() {
    if (anyRow && !readBack) {
      for (StructField column : struct.neverSeen()) {
        warnings.accept("some records have no key '" + column.name() + "', so it is null there");
      }
    }
  }

  /** Gives the parser the current record, without the white space at its end. */
  private static final class CurrentText extends Reader {
    private String text = "";
    private int given;
    private int end;

    void replace(String record) {
      text = record;
      given = text.startsWith("\uFEFF") ? 1 : 0;
      end = text.length();
      while (end > given && " \t\r\n".indexOf(text.charAt(end - 1)) >= 0) {
        end--;
      }
    }

    boolean isUsedUp() {
      return given == end;
    }

    @Override
    public int read(char[] buffer, int offset, int length) {
      if (isUsedUp()) {
        return -1;
      }
      int count = Math.min(length, end - given);
      text.getChars(given, given + count, buffer, offset);
      given += count;
      return count;
    }

    @Override
    public void close() {}
  }
}
