package dev.outfall.formats.decode;

import dev.outfall.api.RefusedException;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import java.nio.CharBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Cuts text at LF, CRLF or CR. Unlike a {@link BufferedReader}, it keeps each line's ending and
 * limits its length.
 */
final class Lines implements Closeable {
  private static final int USUAL_CHARS = 1 << 14;
  private static final int MOST_IDLE_CHARS = 1 << 20;

  private final Input input;
  private final Reader text;
  private char[] buffer = new char[USUAL_CHARS];
  private int start;
  private int end;
  private long number;
  private String ending = "";

  Lines(Input input, Reader text) {
    this.input = input;
    this.text = text;
  }

  /** Returns the next line without its ending, or null at the end. */
  @Nullable String next() throws IOException {
    int length = 0;
    do {
      int at = start + length;
      while (at < end && buffer[at] != '\n' && buffer[at] != '\r') {
        at++;
      }
      length = at - start;
      if (length > Limits.RECORD_BYTES) {
        throw tooLong();
      }
    } while (start + length == end && fill());
    if (start == end) {
      return null;
    }
    if (Limits.mayBeTooLong(length) && Limits.isTooLong(CharBuffer.wrap(buffer, start, length))) {
      throw tooLong();
    }
    String line = new String(buffer, start, length);
    start += length;
    if (buffer.length > MOST_IDLE_CHARS) {
      // The line is about to be copied several times, and needs the room.
      buffer = Arrays.copyOfRange(buffer, start, start + Math.max(USUAL_CHARS, end - start));
      end -= start;
      start = 0;
    }
    ending = take('\r') ? (take('\n') ? "\r\n" : "\r") : take('\n') ? "\n" : "";
    number++;
    return line;
  }

  /** Returns the last line's number, counted from 1. */
  long number() {
    return number;
  }

  String ending() {
    return ending;
  }

  void skip(long count) throws IOException {
    while (number < count) {
      if (next() == null) {
        return;
      }
    }
  }

  private RefusedException tooLong() {
    return Limits.recordTooLong(input.position(number + 1), "check the source's format");
  }

  private boolean take(char wanted) throws IOException {
    boolean found = (start < end || fill()) && buffer[start] == wanted;
    start += found ? 1 : 0;
    return found;
  }

  private boolean fill() throws IOException {
    if (start > 0) {
      System.arraycopy(buffer, start, buffer, 0, end - start);
      end -= start;
      start = 0;
    } else if (end == buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.min(2 * end, Limits.RECORD_BYTES + 1024));
    }
    int count = text.read(buffer, end, Math.min(USUAL_CHARS, buffer.length - end));
    end += Math.max(count, 0);
    return count > 0;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}
