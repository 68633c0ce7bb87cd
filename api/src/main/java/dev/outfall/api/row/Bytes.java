package dev.outfall.api.row;

/** A stretch of an array that belongs to the engine: read it, and neither change nor keep it. */
public interface Bytes {
  byte[] array();

  int offset();

  int length();
}
