package dev.outfall.engine.outbox;

/** A cursor over rows in the layout that {@link BinaryValues} reads. */
public interface EncodedRows {
  boolean next();

  int size();

  void copyTo(byte[] target, int offset);
}
