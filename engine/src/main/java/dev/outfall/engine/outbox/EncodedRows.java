package dev.outfall.engine.outbox;

/** A cursor over rows in the layout that {@link BinaryValues} reads. */
public interface EncodedRows {
  boolean next();

  default Role role() {
    return Role.PUT;
  }

  int size();

  void copyTo(byte[] target, int offset);
}
