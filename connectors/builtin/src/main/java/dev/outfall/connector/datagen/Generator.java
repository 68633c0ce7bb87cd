package dev.outfall.connector.datagen;

import dev.outfall.api.row.RowBuilder;
import java.io.Serializable;

/**
 * Makes a value from a number, and from nothing else. The random ones are part of the product's
 * behaviour: users' expected results depend on them, so they must not change between releases.
 */
@FunctionalInterface
interface Generator extends Serializable {
  void set(RowBuilder row, int index, long number);

  static Generator sequence(Generator values, long start, long step) {
    return (row, index, number) -> values.set(row, index, start + number * step);
  }

  /** Picks evenly from {@code min} to {@code max}, both included. */
  static Generator between(Generator values, long min, long max, long salt) {
    // Unsigned, and 0 if the range is every long.
    long span = max - min + 1;
    return (row, index, number) -> {
      long bits = random(salt, number);
      values.set(row, index, span == 0 ? bits : min + unsignedMultiplyHigh(bits, span));
    };
  }

  static Generator booleans(long salt) {
    return (row, index, number) -> row.setBoolean(index, random(salt, number) < 0);
  }

  /** Makes bytes that each take one of {@code choices} values, from {@code lowest} up. */
  static Generator bytes(int length, int lowest, int choices, long salt) {
    return (row, index, number) -> {
      long stream = random(salt, number);
      byte[] bytes = new byte[length];
      long bits = 0;
      for (int i = 0; i < length; i++) {
        bits = i % 4 == 0 ? random(stream, i) : bits >>> 16;
        bytes[i] = (byte) (lowest + (((bits & 0xFFFF) * choices) >>> 16));
      }
      row.setBytes(index, bytes);
    };
  }

  static Generator array(int length, Generator element) {
    return (row, index, number) -> {
      RowBuilder elements = row.setArray(index);
      for (int i = 0; i < length; i++) {
        element.set(elements, i, random(number, i));
      }
    };
  }

  /** Makes maps whose keys come from the entry's place, so that no key is there twice. */
  static Generator map(int length, Generator key, Generator value) {
    return (row, index, number) -> {
      RowBuilder entries = row.setMap(index);
      for (int i = 0; i < length; i++) {
        key.set(entries, 2 * i, i);
        value.set(entries, 2 * i + 1, random(number, i));
      }
    };
  }

  static Generator struct(RowGenerator fields) {
    return (row, index, number) -> fields.fill(row.setStruct(index), number);
  }

  /** Returns the output of SplitMix64 at a place in the stream that starts at {@code salt}. */
  static long random(long salt, long number) {
    long z = salt + (number + 1) * 0x9E3779B97F4A7C15L;
    z = (z ^ (z >>> 30)) * 0xBF58476D1CE4E5B9L;
    z = (z ^ (z >>> 27)) * 0x94D049BB133111EBL;
    return z ^ (z >>> 31);
  }

  private static long unsignedMultiplyHigh(long a, long b) {
    return Math.multiplyHigh(a, b) + (a < 0 ? b : 0) + (b < 0 ? a : 0);
  }
}
