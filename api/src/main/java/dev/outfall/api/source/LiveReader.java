package dev.outfall.api.source;

/** Reads a {@link LiveSplit}. */
public interface LiveReader extends SplitReader {
  /** Returns a short ASCII name of the last record, which no other has and each reading repeats. */
  String recordId();

  /** Returns how far it has read, for {@link LiveFeed#reached}. It is asked before closing. */
  String end();
}
