package dev.outfall.formats.decode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.api.option.ValueType;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.spark.sql.types.DataType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextDecoderTest {
  private static Object decode(String type, String text, Notation notation)
      throws BadValueException {
    RecordedRow row = new RecordedRow(1);
    TextDecoder.of(DataType.fromDDL(type), notation).decode(text, row, 0);
    return row.values.get(0);
  }

  private static Object decode(String type, String text) throws BadValueException {
    return decode(type, text, Notation.STANDARD);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BIGINT | 9007199254740993 | 9007199254740993
          BIGINT | -9223372036854775808 | -9223372036854775808
          INT | ' +12 ' | 12
          INT | 12.0 | 12
          INT | 1.2e3 | 1200
          TINYINT | -128 | -128
          DECIMAL(10,2) | 7.05 | 7.05
          DECIMAL(3,2) | 7.0500 | 7.05
          DECIMAL(2,2) | 0e9 | 0.00
          DECIMAL(38,9) | 12345678901234567890.123456789 | 12345678901234567890.123456789
          DOUBLE | 1.000000000000000056e-01 | 0.1
          DOUBLE | -0.0 | -0.0
          DOUBLE | NaN | NaN
          FLOAT | -Infinity | -Infinity
          BOOLEAN | TRUE | true
          BINARY | AAE= | [0, 1]
          DATE | 1970-01-02 | 1
          DATE | +10000-01-01 | 2932897
          TIMESTAMP | 1970-01-01 00:00:01.5 | 1500000
          TIMESTAMP | 1970-01-01T01:00+01:00 | 0
          TIMESTAMP | 1970-01-01 05:30:00 +0530 | 0
          TIMESTAMP | 1970-01-01 01:00:00+01 | 0
          TIMESTAMP | 1970-01-01 00:00:00 UTC | 0
          TIMESTAMP | 1970-01-02 | 86400000000
          TIMESTAMP_NTZ | 1969-12-31T23:59:59.999999 | -1
          INTERVAL YEAR TO MONTH | P-1Y-2M | -14
          INTERVAL DAY TO SECOND | PT-0.000001S | -1
          MAP<INT,STRING> | [{"value":null,"key":1}] | [1, null]
          ARRAY<STRUCT<a:INT>> | [{"A":1},null] | [[1], null]
          """)
  void readsAValueExactly(String type, String text, String value) throws BadValueException {
    assertThat(decode(type, text)).hasToString(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          INT | 2147483648 | out of range
          BIGINT | 9223372036854775808 | out of range
          BIGINT | 1e999999 | out of range
          INT | 1.5 | not a whole number
          INT | 1.000 | thousands separator
          INT | １２ | not a valid INT
          DECIMAL(10,2) | 7.055 | more decimal places
          DECIMAL(10,2) | 1e-999999 | more decimal places
          DECIMAL(3,2) | 10 | out of range
          DECIMAL(10,2) | 12,5 | decimal comma
          DOUBLE | 1d | not a valid DOUBLE
          DOUBLE | 0x1p3 | not a valid DOUBLE
          DOUBLE | 1e999 | out of range
          DOUBLE | 1e-999 | out of range
          DOUBLE | 9007199254740993 | more digits
          FLOAT | 16777217 | more digits
          BOOLEAN | 2 | neither true nor false
          DATE | 2023-02-29 | not a valid DATE
          DATE | 2024-03-01 10:00:00 | not a valid DATE
          TIMESTAMP | 2024-03-01T10:00:00.1234567Z | finer than a microsecond
          TIMESTAMP | 2024-03-01T25:00:00 | not a valid TIMESTAMP
          TIMESTAMP_NTZ | 2024-03-01T10:00:00Z | has a zone
          INTERVAL YEAR TO MONTH | P1D | has days
          MAP<STRING,INT> | {"a":1,"a":2} | a key twice
          ARRAY<INT> | [1] 2 | not one JSON value
          """)
  void refusesAValueThatItWouldChange(String type, String text, String reason) {
    assertThatThrownBy(() -> decode(type, text))
        .isInstanceOf(BadValueException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void readsAZonelessTimestampInTheGivenZoneUnlessTheClocksSkipIt() throws BadValueException {
    Notation berlin = Notation.standard(ZoneId.of("Europe/Berlin"));
    assertThat(decode("TIMESTAMP", "1970-01-01 01:00:00", berlin)).isEqualTo(0L);
    assertThat(decode("TIMESTAMP_NTZ", "2024-03-31 02:30:00", berlin)).isEqualTo(1711852200000000L);
    assertThatThrownBy(() -> decode("TIMESTAMP", "2024-03-31 02:30:00", berlin))
        .hasMessageContaining("does not exist in Europe/Berlin");
  }

  @Test
  void followsTheUsersNotationAndNoOther() throws BadValueException {
    Notation notation = new Notation(ZoneOffset.UTC, "d MMM yyyy", "M/d/yyyy h:mm a", null, ",");
    assertThat(decode("DATE", "2 JAN 1970", notation)).isEqualTo(1L);
    assertThat(decode("TIMESTAMP", "1/1/1970 1:00 PM", notation)).isEqualTo(13 * 3_600_000_000L);
    assertThat(decode("DECIMAL(5,2)", "12,5", notation)).isEqualTo("12.50");
    assertThatThrownBy(() -> decode("DOUBLE", "1.234", notation)).hasMessageContaining("point");
    assertThatThrownBy(() -> decode("DATE", "31 Apr 2024", notation)).hasMessageContaining("DATE");
  }

  @ParameterizedTest
  @ValueSource(strings = {"yyyy-mm-dd", "YYYY-MM-dd", "yyyy-MM", "yyyy-MM-dd hh:mm"})
  void knowsAPatternThatWouldLoseAPartOfTheTime(String pattern) {
    assertThatThrownBy(() -> ValueType.TEXT.where("", TimeText::isComplete).parser().apply(pattern))
        .isInstanceOf(RuntimeException.class);
  }

  @Property(seed = "1", tries = 2000)
  void readsWhatJavaPrintsForAnyBits(@ForAll long seed) throws BadValueException {
    long bits = new Random(seed).nextLong();
    double wide = Double.longBitsToDouble(bits);
    float narrow = Float.intBitsToFloat((int) bits);
    assertThat(decode("DOUBLE", Double.toString(wide))).isEqualTo(wide);
    assertThat(decode("FLOAT", Float.toString(narrow))).isEqualTo((double) narrow);
    for (long micros : new long[] {seed, bits, bits >> 10}) {
      assertThat(decode("BIGINT", Long.toString(micros))).isEqualTo(micros);
      assertThat(decode("TIMESTAMP", Instant.EPOCH.plus(micros, ChronoUnit.MICROS).toString()))
          .isEqualTo(micros);
      assertThat(
              decode("INTERVAL DAY TO SECOND", Duration.of(micros, ChronoUnit.MICROS).toString()))
          .isEqualTo(micros);
    }
  }
}
