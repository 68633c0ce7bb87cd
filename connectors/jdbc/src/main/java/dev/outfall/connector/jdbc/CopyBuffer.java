package dev.outfall.connector.jdbc;

import java.nio.ByteBuffer;

/** Big-endian bytes on their way to a binary COPY. It grows only for a row that does not fit. */
final class CopyBuffer {
  static final int CHUNK = 64 * 1024;

  private ByteBuffer bytes = ByteBuffer.allocate(2 * CHUNK);

  byte[] array() {
    return bytes.array();
  }

  int size() {
    return bytes.position();
  }

  void truncate(int size) {
    bytes.position(size);
  }

  /** Returns where to put up to this many bytes. */
  ByteBuffer reserve(int length) {
    if (bytes.remaining() < length) {
      bytes =
          ByteBuffer.allocate(Math.addExact(size(), Math.max(size(), length))).put(bytes.flip());
    }
    return bytes;
  }

  /** Starts a field, and returns where to put exactly this many bytes. */
  ByteBuffer field(int length) {
    return reserve(Integer.BYTES + length).putInt(length);
  }

  void nullField() {
    reserve(Integer.BYTES).putInt(-1);
  }

  /** Starts a field whose length is not yet known, and returns what {@link #endField} needs. */
  int startField() {
    return field(0).position();
  }

  void endField(int start) {
    bytes.putInt(start - Integer.BYTES, size() - start);
  }
}
