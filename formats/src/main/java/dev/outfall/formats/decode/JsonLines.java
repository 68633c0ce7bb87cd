package dev.outfall.formats.decode;

import dev.outfall.api.RefusedException;
import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/** A record on each line, so that a broken one harms no other. */
final class JsonLines implements JsonRecords {
  private final Input input;
  private final Lines lines;

  /** Whether a line has ended where a nested value could start. */
  private boolean opened;

  JsonLines(Input input, Reader text) {
    this.input = input;
    this.lines = new Lines(input, text);
  }

  @Override
  public @Nullable String next() throws IOException {
    String line;
    do {
      line = lines.next();
    } while (line != null && line.isBlank());
    if (line != null) {
      if (opened && "]}".indexOf(line.stripLeading().charAt(0)) >= 0) {
        throw new RefusedException(
            position() + ": a record is spread over several lines, but others have one line each",
            "write every record on one line");
      }
      String trimmed = line.stripTrailing();
      opened |= "{[:".indexOf(trimmed.charAt(trimmed.length() - 1)) >= 0;
    }
    return line;
  }

  @Override
  public String position() {
    return input.position(lines.number());
  }
}
