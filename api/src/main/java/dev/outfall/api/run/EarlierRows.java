package dev.outfall.api.run;

/** What a full refresh does with the rows that appending sinks have delivered. */
public enum EarlierRows {
  KEEP,
  CLEAR
}
