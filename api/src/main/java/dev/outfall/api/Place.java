package dev.outfall.api;

import java.io.Serializable;

/**
 * A stretch of a pipeline's text.
 *
 * @param file the file's name as the user would write it
 * @param text the whole file
 * @param start the index of the first char
 * @param end the index after the last char
 */
public record Place(String file, String text, int start, int end) implements Serializable {
  /** Returns the line of the first char, counted from 1. */
  public int line() {
    return 1 + (int) text.chars().limit(start).filter(c -> c == '\n').count();
  }

  /** Returns the column of the first char, counted from 1. */
  public int column() {
    return 1 + text.codePointCount(lineStart(), start);
  }

  /** Returns the index at which the first char's line starts. */
  public int lineStart() {
    return text.lastIndexOf('\n', start - 1) + 1;
  }

  /** Returns the part of this place between two offsets from its start, cut to fit. */
  public Place narrow(int from, int to) {
    int first = Math.min(end, start + Math.max(0, from));
    return new Place(file, text, first, Math.min(end, Math.max(first, start + to)));
  }

  @Override
  public String toString() {
    return file + ":" + line() + ":" + column();
  }
}
