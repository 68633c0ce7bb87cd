package dev.outfall.formats.decode;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.outfall.api.RefusedException;
import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/**
 * Arrays of records, or records one after another, in any layout. After a syntax error nothing says
 * where the next record starts, so one refuses the file.
 */
final class JsonDocument implements JsonRecords {
  private final Input input;
  private final Recorder recorder;
  private final JsonParser json;
  private boolean inArray;
  private int line;
  private int column;
  private boolean sharesLine;

  JsonDocument(Input input, Reader text) throws IOException {
    this.input = input;
    this.recorder = new Recorder(text);
    this.json = Json.MANY_RECORDS.createParser(recorder);
  }

  @Override
  public @Nullable String next() throws IOException {
    try {
      JsonToken token = json.nextToken();
      while (token == (inArray ? JsonToken.END_ARRAY : JsonToken.START_ARRAY)) {
        inArray = !inArray;
        token = json.nextToken();
      }
      if (token == null) {
        return null;
      }
      JsonLocation start = json.currentTokenLocation();
      sharesLine = start.getLineNr() == line;
      line = start.getLineNr();
      column = start.getColumnNr();
      if (!inArray && token != JsonToken.START_OBJECT && token != JsonToken.VALUE_NULL) {
        throw refusal(line, "there is a value outside any object");
      }
      recorder.forgetBefore(start.getCharOffset());
      json.skipChildren().finishToken();
      return recorder.between(start.getCharOffset(), json.currentLocation().getCharOffset());
    } catch (JsonProcessingException e) {
      throw refusal(json.currentLocation().getLineNr(), Json.describe(e));
    }
  }

  @Override
  public String position() {
    return input.position(line) + (sharesLine ? ":" + column : "");
  }

  private RefusedException refusal(int at, String fault) {
    return new RefusedException(
        input.position(at) + ": " + fault,
        "mend the file: it must be JSON Lines, an array of objects, or objects one after another");
  }

  /** Keeps the text that the parser has taken since the current record's start. */
  private final class Recorder extends Reader {
    private final Reader text;
    private final StringBuilder kept = new StringBuilder();
    private long keptFrom;
    private long neededFrom;

    Recorder(Reader text) {
      this.text = text;
    }

    void forgetBefore(long offset) {
      neededFrom = offset;
    }

    String between(long start, long end) {
      String record = kept.substring((int) (start - keptFrom), (int) (end - keptFrom));
      if (Limits.isTooLong(record)) {
        throw tooLong();
      }
      return record;
    }

    private RefusedException tooLong() {
      return Limits.recordTooLong(
          position(), "if it is an object that wraps the rows, write those as JSON Lines");
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
      kept.delete(0, (int) (neededFrom - keptFrom));
      keptFrom = neededFrom;
      if (kept.length() > Limits.RECORD_BYTES) {
        throw tooLong();
      }
      int count = text.read(buffer, offset, length);
      kept.append(buffer, offset, Math.max(count, 0));
      return count;
    }

    @Override
    public void close() throws IOException {
      text.close();
    }
  }
}
