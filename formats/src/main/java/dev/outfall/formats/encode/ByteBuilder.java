package dev.outfall.formats.encode;

import dev.outfall.api.row.Bytes;
import java.io.OutputStream;
import java.util.Arrays;

/** A reused, growing array. Unlike {@code ByteArrayOutputStream} it takes no lock for a byte. */
public final class ByteBuilder extends OutputStream implements Bytes {
  private byte[] array = new byte[256];
  private int length;

  public void clear() {
    length = 0;
  }

  @Override
  public void write(int b) {
    reserve(1);
    array[length++] = (byte) b;
  }

  @Override
  public void write(byte[] bytes, int offset, int count) {
    reserve(count);
    System.arraycopy(bytes, offset, array, length, count);
    length += count;
  }

  private void reserve(int count) {
    if (count > array.length - length) {
      array = Arrays.copyOf(array, Math.max(Math.addExact(length, count), array.length * 2));
    }
  }

  @Override
  public byte[] array() {
    return array;
  }

  @Override
  public int offset() {
    return 0;
  }

  @Override
  public int length() {
    return length;
  }
}
