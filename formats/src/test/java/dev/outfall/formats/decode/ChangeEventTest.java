package dev.outfall.formats.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.formats.decode.DebeziumSettings.Binaries;
import dev.outfall.formats.decode.DebeziumSettings.Decimals;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChangeEventTest {
  private static final String UNAVAILABLE = "__debezium_unavailable_value";

  private ChronoUnit unit;
  private Decimals decimals;
  private Binaries binaries;
  private List<String> key = List.of();
  private ZoneId zone = ZoneOffset.UTC;

  /** Reads records in which ' stands for a double quote. */
  private Reading read(String declared, String... records) {
    ChangeEventFormat format =
        new ChangeEventFormat(
            new JsonFormat("UTF-8", Notation.standard(zone)),
            new DebeziumSettings(
                unit, Map.of("coarse", ChronoUnit.MILLIS), decimals, binaries, UNAVAILABLE),
            key);
    return Reading.of(
        format.reader(100),
        Reading.columns(declared + ", _op STRING, _sequence BIGINT", Columns.Basis.DECLARED),
        Reading.input(String.join("\n", records).replace('\'', '"')));
  }

  /** Returns what one column's value becomes, or why it is bad. */
  private String value(String type, String schema, String value) {
    String event = "{'op':'c','after':{'v':" + value + "}}";
    String wrapped =
        "{'payload':%s,'schema':{'fields':[{'field':'after','fields':[{'field':'V',%s}]}]}}";
    Reading reading = read("v " + type, schema == null ? event : wrapped.formatted(event, schema));
    return reading.bad().isEmpty()
        ? String.valueOf(reading.recorded().get(0).values.get(0))
        : reading.bad().get(0).reason() + "; " + reading.bad().get(0).hint().orElse("");
  }

  private static String decimalSchema(int scale) {
    return "'type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'"
        + scale
        + "'}";
  }

  @Test
  void eachEventGivesItsRowInAnyLayout() {
    key = List.of("id");
    Reading reading =
        read(
            "id INT, name STRING NOT NULL, note STRING",
            "null",
            "{'before':null,'after':{'id':1,'name':'a'},'source':{'op':'x'},'op':'r'}",
            "{'op':'u','after':{'NAME':'b','id':1,'other':'"
                + UNAVAILABLE
                + "'},'before':{'id':1}}",
            "{'schema':null,'payload':{'op':'u','before':null,'after':{'id':1,'name':'c'}}}",
            "{'schema':null,'payload':null}",
            "{'op':'d','after':null,'before':{'id':1,'name':null}}",
            "{'op':'d','before':{'id':2,'name':'" + UNAVAILABLE + "'}}",
            "{'payload':{'op':'d','before':{'id':3}}}");

    assertThat(reading.badRows()).isEmpty();
    assertThat(reading.rows())
        .containsExactly(
            "[1, a, null, r, 102]",
            "[1, b, null, u, 103]",
            "[1, c, null, u, 104]",
            "[1, null, null, d, 106]",
            "[2, null, null, d, 107]",
            "[3, null, null, d, 108]");
    assertThat(reading.warnings())
        .containsExactly("in: some events have no column 'note', so it is null there");
    assertThat(read("id INT", "null").rows()).isEmpty();
    assertThat(read("id INT", "{", " 'op': 'c',", " 'after': {'id': 1}", "}", "null").rows())
        .containsExactly("[1, c, 101]");
  }

  @Test
  void findsTheImageOfAnEventThatIsLongerThanTheParsersBuffer() {
    String text = "x".repeat(70_000);
    assertThat(
            read(
                    "v STRING",
                    "{'before':{'v':'" + text + "'},'after':{'v':'y" + text + "'},'op':'u'}")
                .rows())
        .containsExactly("[y" + text + ", u, 101]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'after':{'id':1}}                                 | has no 'op'
          {'op':'m','message':{}}                            | op is 'm', not
          {'op':'cr','after':{'id':1}}                       | op is 'cr', not
          {'op':'t','before':null,'after':null}              | was truncated
          {'op':'c','before':{'id':1},'after':null}          | no row in 'after'
          {'op':'d','before':null,'after':{'id':1}}          | no row in 'before'
          {'op':'c','after':'{}'}                            | 'after' is not an object
          {'op':'c','op':'d','after':{'id':1}}               | 'op' twice
          {'id':1,'n':2,'__op':'c'}                          | it is flattened
          {'id':1,'payload':null}                            | it is flattened
          {'schema':{},'payload':{'id':1,'n':2}}             | it is flattened
          {'op':'c','after':{'id':1}}                        | 'n': no value, but it is declared NOT NULL
          {'op':'c','after':{'id':null,'n':1}}               | 'id': no value, but it is in the primary_key
          {'op':'d','before':{'n':1}}                        | 'id': no value, but it is in the primary_key
          {'op':'d','before':{'x':1}}                        | none of the declared columns
          {'op':'u','before':{'id':1},'after':{'id':2,'n':1}} | changes the key from '1' to '2'
          {'op':'c','after':{'id':1,'n'                      | cut off
          {'op':'c','after':{'id':1,'n':1}} 1                | more text follows
          7                                                  | not a JSON object
          """)
  void aBadEventKeepsItsTextAndPosition(String record, String reason) {
    key = List.of("id");
    String good = "{'op':'c','after':{'id':1,'n':1}}";
    Reading reading = read("id INT, n INT NOT NULL", good, record, good);

    assertThat(reading.rows()).containsExactly("[1, 1, c, 101]", "[1, 1, c, 103]");
    assertThat(reading.badRows())
        .singleElement()
        .asString()
        .startsWith("in:2 | ")
        .contains(reason)
        .endsWith(" | " + record.replace('\'', '"'));
  }

  @Test
  void anUnavailableValueIsBadInEveryForm() {
    Map.of(
            "STRING",
            "'" + UNAVAILABLE + "'",
            "BINARY",
            "'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=='",
            "ARRAY<STRING>",
            "[ '" + UNAVAILABLE + "' ]",
            "ARRAY<INT>",
            Arrays.toString(UNAVAILABLE.getBytes(UTF_8)),
            "MAP<STRING, STRING>",
            "{'%s': '%s'}".formatted(UNAVAILABLE, UNAVAILABLE))
        .forEach(
            (type, written) ->
                assertThat(value(type, null, written))
                    .contains("in place of the value", "REPLICA IDENTITY"));
    assertThat(value("STRING", null, "'about " + UNAVAILABLE + "'"))
        .isEqualTo("about " + UNAVAILABLE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          DATE                   | Date           | -1                  | -1
          STRING                 | Date           | 19813               | 2024-03-31
          TIMESTAMP              | Timestamp      | 1529476623000       | 1529476623000000
          TIMESTAMP_NTZ          | MicroTimestamp | -1                  | -1
          STRING                 | MicroTimestamp | 1529507596945104    | 2018-06-20T15:13:16.945104
          BIGINT                 | MicroTimestamp | 9223372036825200000 | 9223372036825200000
          TIMESTAMP              | NanoTimestamp  | 1529507596945104000 | 1529507596945104
          TIMESTAMP              | ZonedTimestamp | '1970-01-01T01:00:00.5+01:00' | 500000
          TIMESTAMP_NTZ          | IsoTimestamp   | '1970-01-01T00:00:01Z' | 1000000
          DATE                   | IsoDate        | '1970-01-03Z'       | 2
          STRING                 | Time           | 3723500             | 01:02:03.5
          STRING                 | MicroTime      | -3020399000000      | -838:59:59
          INTERVAL DAY TO SECOND | NanoTime       | 1500000             | 1500
          INTERVAL DAY TO SECOND | MicroDuration  | -7                  | -7
          """)
  void aSchemaSaysWhatATimeMeans(String type, String name, String written, String expected) {
    unit = ChronoUnit.NANOS;
    assertThat(value(type, "'name':'io.debezium.time." + name + "'", written)).isEqualTo(expected);
  }

  @Test
  void aTimeThatCannotBeKeptOrHasNoUnitIsBad() {
    String micros = "'name':'io.debezium.time.MicroTimestamp'";
    assertThat(value("TIMESTAMP", "'name':'io.debezium.time.NanoTimestamp'", "1"))
        .contains("finer than a microsecond");
    assertThat(value("TIMESTAMP", micros, "9223372036825200000")).contains("infinity");
    assertThat(value("TIMESTAMP", micros, "99223372036825200000")).contains("out of range");
    assertThat(value("DATE", micros, "1")).contains("declare the column as TIMESTAMP");
    assertThat(value("DATE", null, "1529476623000")).contains("out of range");
    assertThat(value("TIMESTAMP", null, "1529476623000")).contains("set time_unit");
    assertThat(value("TIMESTAMP", "'type':'int64'", "1")).contains("set time_unit");
    assertThat(value("DATE", null, "19813")).isEqualTo("19813");

    unit = ChronoUnit.MICROS;
    zone = ZoneOffset.ofHours(-1);
    assertThat(
            read("fine TIMESTAMP, coarse TIMESTAMP_NTZ", "{'op':'c','after':{'fine':5,'coarse':5}}")
                .rows())
        .containsExactly("[3600000005, 5000, c, 101]");
  }

  @Test
  void aDecimalWithNoSchemaIsReadOnlyWhereItIsPlain() {
    assertThat(value("DECIMAL(10,2)", null, "12.5")).isEqualTo("12.50");
    assertThat(value("DECIMAL(10,2)", null, "'12.5'")).isEqualTo("12.50");
    assertThat(value("DOUBLE", null, "'Infinity'")).isEqualTo("Infinity");
    assertThat(value("DOUBLE", null, "{'value':'AeJA','scale':2}")).isEqualTo("1234.56");
    assertThat(value("DOUBLE", null, "{'value':null,'scale':2}")).contains("only with a 'scale'");
    assertThat(value("DECIMAL(10,2)", null, "'AeJA'")).contains("decimal_handling = 'precise'");
    assertThat(value("BIGINT", null, "'1234'")).contains("decimal_handling = 'string'");
    assertThat(value("BIGINT", "'type':'string'", "'1234'")).isEqualTo("1234");
    assertThat(value("BIGINT", "'type':'bytes'", "'1234'")).contains("is bytes");
    assertThat(value("DECIMAL(10,1)", decimalSchema(2), "'AeJA'")).contains("more decimal places");
    assertThat(value("DECIMAL(10,2)", decimalSchema(2), "1234.56")).isEqualTo("1234.56");

    decimals = Decimals.STRING;
    assertThat(value("BIGINT", null, "'1234'")).isEqualTo("1234");
    decimals = Decimals.PRECISE;
    assertThat(value("DECIMAL(10,2)", null, "'AeJA'")).isEqualTo("1234.56");
    assertThat(value("DECIMAL(10,2)", null, "'12.5'")).contains("not a decimal in Base64");
    assertThat(value("DOUBLE", null, "'AeJA'")).contains("declare a DECIMAL");
  }

  @Test
  void readsBytesTruthAndNestedValues() {
    assertThat(value("BINARY", null, "'AQI='")).isEqualTo("[1, 2]");
    assertThat(value("BINARY", null, "'0102'")).contains("set binary_handling");
    assertThat(value("BINARY", "'type':'bytes'", "'0102'")).isEqualTo("[-45, 93, 54]");
    assertThat(value("BOOLEAN", null, "1")).isEqualTo("true");
    assertThat(value("BOOLEAN", null, "2")).contains("neither true nor false");
    assertThat(value("ARRAY<DECIMAL(9,2)>", "'items':{" + decimalSchema(2) + "}", "['AeJA',null]"))
        .isEqualTo("[1234.56, null]");
    assertThat(value("MAP<STRING, STRING>", "'values':{" + decimalSchema(1) + "}", "{'k':'AeJA'}"))
        .isEqualTo("[k, 12345.6]");
    assertThat(
            value(
                "STRUCT<d: STRING>",
                "'fields':[{'field':'d','name':'io.debezium.time.Date'}]",
                "{'d':1}"))
        .isEqualTo("[1970-01-02]");
    assertThat(value("STRUCT<a: INT>", "'name':'io.debezium.data.Json'", "'{\\'a\\':1}'"))
        .isEqualTo("[1]");
    binaries = Binaries.HEX;
    assertThat(value("BINARY", "'type':'string'", "'0102'")).isEqualTo("[1, 2]");
    binaries = Binaries.BASE64_URL_SAFE;
    assertThat(value("BINARY", null, "'_w=='")).isEqualTo("[-1]");
  }

  @Test
  void randomDecimalsAndTimesArriveExactly() {
    Random random = new Random(4);
    for (int i = 0; i < 200; i++) {
      BigInteger digits = new BigInteger(1 + random.nextInt(120), random);
      BigDecimal number =
          new BigDecimal(random.nextBoolean() ? digits : digits.negate(), random.nextInt(20));
      String bytes = Base64.getEncoder().encodeToString(number.unscaledValue().toByteArray());
      String type = "DECIMAL(38," + number.scale() + ")";
      assertThat(value(type, decimalSchema(number.scale()), "'" + bytes + "'"))
          .isEqualTo(number.toPlainString());
      assertThat(value(type, null, "{'scale':" + number.scale() + ",'value':'" + bytes + "'}"))
          .isEqualTo(number.toPlainString());
      String micros = Long.toString(random.nextLong() % 200_000_000_000_000_000L);
      assertThat(value("TIMESTAMP_NTZ", "'name':'io.debezium.time.MicroTimestamp'", micros))
          .isEqualTo(micros);
    }
  }

  @Test
  void aDamagedEventIsARowOrABadRowAndHarmsNoOther() {
    String good =
        "{'schema':{'fields':[{'field':'after','fields':[{'field':'d',"
            + decimalSchema(2)
            + "},{'field':'t','name':'io.debezium.time.Timestamp'}]}]},"
            + "'payload':{'before':{'id':1},'after':{'id':1,'d':'AeJA','t':5,'a':[1]},'op':'u'}}";
    key = List.of("id");
    Random random = new Random(5);
    for (int i = 0; i < 1000; i++) {
      StringBuilder damaged = new StringBuilder(good);
      damaged.setCharAt(
          1 + random.nextInt(good.length() - 2), "{}[]':,-9e.x".charAt(random.nextInt(12)));
      Reading reading =
          read("id INT, d DECIMAL(9,2), t TIMESTAMP, a ARRAY<INT>", good, damaged.toString(), good);
      assertThat(reading.rows().size() + reading.bad().size()).as("%s", damaged).isEqualTo(3);
      assertThat(reading.rows()).endsWith("[1, 1234.56, 5000, [1], u, 103]");
    }
  }
}
