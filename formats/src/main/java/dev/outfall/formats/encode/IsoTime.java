package dev.outfall.formats.encode;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.LocalDate;

/** Spells what {@code Instant.toString} would, without the cost of a formatter for each value. */
final class IsoTime {
  /** The length of the earliest time that a count of microseconds can hold. */
  static final int LONGEST = "-290308-12-21T19:59:05.224192Z".length();

  private IsoTime() {}

  static String spell(long micros, boolean zoned) {
    byte[] text = new byte[LONGEST];
    return new String(text, 0, write(micros, zoned, text), US_ASCII);
  }

  /** Writes to the start of an array, and returns the length. */
  static int write(long micros, boolean zoned, byte[] text) {
    long seconds = Math.floorDiv(micros, 1_000_000);
    int fraction = Math.floorMod(micros, 1_000_000);
    int ofDay = Math.floorMod(seconds, 86_400);
    int end = date(LocalDate.ofEpochDay(Math.floorDiv(seconds, 86_400)), text);
    end = twoDigits('T', ofDay / 3600, text, end);
    end = twoDigits(':', ofDay / 60 % 60, text, end);
    end = twoDigits(':', ofDay % 60, text, end);
    if (fraction != 0) {
      text[end++] = '.';
      end = threeDigits(fraction / 1000, text, end);
    }
    if (fraction % 1000 != 0) {
      end = threeDigits(fraction % 1000, text, end);
    }
    if (zoned) {
      text[end++] = 'Z';
    }
    return end;
  }

  private static int date(LocalDate date, byte[] text) {
    int year = date.getYear();
    if (year < 0 || year > 9999) {
      byte[] signed = date.toString().getBytes(US_ASCII);
      System.arraycopy(signed, 0, text, 0, signed.length);
      return signed.length;
    }
    text[0] = digit(year / 1000);
    int end = threeDigits(year % 1000, text, 1);
    end = twoDigits('-', date.getMonthValue(), text, end);
    return twoDigits('-', date.getDayOfMonth(), text, end);
  }

  private static int twoDigits(char separator, int value, byte[] text, int at) {
    text[at] = (byte) separator;
    text[at + 1] = digit(value / 10);
    text[at + 2] = digit(value % 10);
    return at + 3;
  }

  private static int threeDigits(int value, byte[] text, int at) {
    text[at] = digit(value / 100);
    text[at + 1] = digit(value / 10 % 10);
    text[at + 2] = digit(value % 10);
    return at + 3;
  }

  private static byte digit(int value) {
    return (byte) ('0' + value);
  }
}
