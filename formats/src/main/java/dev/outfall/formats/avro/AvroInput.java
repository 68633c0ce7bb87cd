package dev.outfall.formats.avro;

import dev.outfall.formats.decode.BadValueException;
import dev.outfall.formats.decode.Limits;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A cursor over Avro's binary form. Unlike the library's decoder, it believes no length or count
 * that the bytes at hand cannot hold.
 */
final class AvroInput {
  static final int MAX_NESTING = 100;

  /** An item takes a byte at least, unless its type is null or an empty record. */
  private static final int MAX_EMPTY_ITEMS = 1 << 16;

  private final byte[] array;
  private final ByteBuffer bytes;
  private long itemsLeft;
  private long itemsInRecord;
  private int depth;

  AvroInput(byte[] array, int start) {
    this.array = array;
    bytes = ByteBuffer.wrap(array).position(start).order(ByteOrder.LITTLE_ENDIAN);
    itemsLeft = (long) array.length + MAX_EMPTY_ITEMS;
  }

  /** Returns a new cursor over the same bytes. */
  AvroInput restartAt(int start) {
    return new AvroInput(array, start);
  }

  void startRecord() {
    itemsInRecord = 0;
  }

  int position() {
    return bytes.position();
  }

  int remaining() {
    return bytes.remaining();
  }

  /** Returns a view of what was read since a position. */
  ByteBuffer since(int start) {
    return bytes.slice(start, position() - start);
  }

  boolean readBoolean() throws BadValueException {
    return bounded(require(1).get(), 2) == 1;
  }

  long readLong() throws BadValueException {
    long zigzag = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = require(1).get();
      if (shift == 63 && (next & ~1) != 0) {
        throw malformed("a number is too large");
      }
      zigzag |= (long) (next & 0x7f) << shift;
      if (next >= 0) {
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
  }

  int readInt() throws BadValueException {
    long value = readLong();
    if (value != (int) value) {
      throw malformed("a number is too large");
    }
    return (int) value;
  }

  float readFloat() throws BadValueException {
    return require(Float.BYTES).getFloat();
  }

  double readDouble() throws BadValueException {
    return require(Double.BYTES).getDouble();
  }

  /** Reads which branch of a union, or symbol of an enum, follows. */
  int readChoice(int choices) throws BadValueException {
    return bounded(readLong(), choices);
  }

  byte[] readFixed(long length) throws BadValueException {
    require(length);
    byte[] value = new byte[(int) length];
    bytes.get(value);
    return value;
  }

  void skip(long length) throws BadValueException {
    require(length).position(position() + (int) length);
  }

  /** Reads how many items the next block of an array or map has; the last block has none. */
  int readBlockCount() throws BadValueException {
    long count = readLong();
    if (count < 0) {
      // The block's size in bytes follows, for readers that would trust it.
      readLong();
      count = -count;
    }
    return claimItems(count);
  }

  /** Does as {@link #readBlockCount}, for items that are to be kept in memory. */
  int readKeptBlockCount() throws BadValueException {
    int count = readBlockCount();
    itemsInRecord += count;
    if (itemsInRecord > Limits.RECORD_PARTS) {
      throw new BadValueException(
          "the record's arrays and maps have more than " + Limits.RECORD_PARTS + " items", null);
    }
    return count;
  }

  /** Checks that so many more items can follow. */
  int claimItems(long count) throws BadValueException {
    if (count < 0 || count > itemsLeft) {
      throw malformed("it claims more items than it has room for");
    }
    itemsLeft -= count;
    return (int) count;
  }

  void enter() throws BadValueException {
    if (++depth > MAX_NESTING) {
      throw tooDeep();
    }
  }

  void leave() {
    depth--;
  }

  static BadValueException tooDeep() {
    return new BadValueException(
        "the record is nested more than " + MAX_NESTING + " levels deep", null);
  }

  static BadValueException malformed(String how) {
    return new BadValueException(
        "the record does not follow its Avro schema: " + how, "check the program that wrote it");
  }

  private ByteBuffer require(long length) throws BadValueException {
    if (length < 0 || length > bytes.remaining()) {
      throw malformed(length < 0 ? "a length is negative" : "it ends too early");
    }
    return bytes;
  }

  private static int bounded(long value, int choices) throws BadValueException {
    if (value < 0 || value >= choices) {
      throw malformed("it picks choice " + value + " of " + choices);
    }
    return (int) value;
  }
}
