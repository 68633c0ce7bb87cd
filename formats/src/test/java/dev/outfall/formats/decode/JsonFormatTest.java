package dev.outfall.formats.decode;

import static dev.outfall.formats.decode.Reading.columns;
import static dev.outfall.formats.decode.Reading.infer;
import static dev.outfall.formats.decode.Reading.input;
import static dev.outfall.formats.decode.Reading.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.NewColumnsException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonFormatTest {
  /** Reads JSON that is written with single quotes. */
  private static Reading read(String declared, String text) {
    return Reading.of(Format.json(), declared, text.replace('\'', '"'));
  }

  private static Reading read(String text) {
    return read("id INT, name STRING", text);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'id':1,'name':'a'}\n{'id':2,'name':'b'}",
        "\uFEFF{'NAME':'a','other':{'id':[9]},'Id':1}\r\n\r\n {'id':'2','name':'b'}\r\n",
        "[{'id':1,'name':'a'},{'id':2,'name':'b'}]",
        "\n[\n{'id':1,'name':'a'},\n{'id':2,'name':'b'}\n]\n",
        "{\n  'id': 1,\n  'name': 'a'\n}\n{\n  'id': 2,\n  'name': 'b'\n}\n",
        "{\n  'id': 1,\n  'name': 'a'\n}\n{'id':2,'name':'b'}\n",
        "{'id':1,\n 'name':'a'}\n{'id':2,\n 'name':'b'}\n",
        "{'id':1,'name':'a','kids':[\n{'id':7}\n]}\n{'id':2,'name':'b','kid':\n{'id':8}\n}",
        "{'id':1,'name':'a'}{'id':2,'name':'b'}"
      })
  void readsAnyLayout(String text) {
    Reading reading = read(text);
    assertThat(reading.rows()).containsExactly("[1, a]", "[2, b]");
    assertThat(reading.bad()).isEmpty();
  }

  @Test
  void makesOneBadRowOfEachBadLine() {
    Reading reading =
        read(
            """
            {'id':1,'name':
            {'id':'two'}
            {'id':3,'name':'c'}
            {'other':4}
            {'id':5,'ID':6}
            [7]
            {'id':8}{'id':9}
            {'name':'\\ud800'}
            {'id':10,}
            {'id':11,'name':'cu
            """);
    assertThat(reading.rows()).containsExactly("[3, c]");
    assertThat(reading.badRows().stream().map(row -> row.replace('"', '\'')))
        .containsExactly(
            "in:1 | the JSON is cut off | {'id':1,'name':",
            "in:2 | column 'id': 'two' is not a valid INT | {'id':'two'}",
            "in:4 | the record has none of the keys 'id, name' | {'other':4}",
            "in:5 | column 'id': the record has this key twice | {'id':5,'ID':6}",
            "in:6 | the record is not a JSON object | [7]",
            "in:7 | the line holds more than one JSON value | {'id':8}{'id':9}",
            "in:8 | column 'name': the text has half of a surrogate pair | {'name':'\\ud800'}",
            "in:9 | the JSON is malformed: unexpected character ('}' (code 125)): was expecting"
                + " double-quote to start field name | {'id':10,}",
            "in:10 | the JSON is cut off | {'id':11,'name':'cu");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[\n{'id':1},\n{'id':",
        "{\n  'id': 1\n  'name': 'a'\n}",
        "{'id':1}\n{\n  'id': 2\n}",
        "{'id':1}\n{'id':2,'kids':[\n{'id':7}\n]}\n",
        "{'id':1},\n{'id':2},\n",
        "id,name\n1,a\n"
      })
  void refusesAFileWhoseRecordsItCannotTellApart(String text) {
    assertThat(refusal(() -> read(text))).startsWith("in:");
  }

  @Test
  void takesNoInnerObjectOfALongRecordForARow() {
    for (int shift = 0; shift < 20; shift++) {
      String kids = "{'id':7,'b':true},\n".repeat(3000);
      Reading reading = read(" ".repeat(shift) + "{'id':1,'kids':[\n{'id':7}\n," + kids + "{}]}");
      assertThat(reading.rows()).containsExactly("[1, null]");
      assertThat(reading.bad()).isEmpty();
    }
  }

  @Test
  void readsLinesOfWhichTheFirstIsLong() {
    Reading reading = read("{'id':1,'x':'" + "x".repeat(40_000) + "'}\n{'id':\n{'id':3}\n");
    assertThat(reading.rows()).containsExactly("[1, null]", "[3, null]");
    assertThat(reading.bad()).hasSize(1);
  }

  @Test
  void readsNestedValuesAndNamesTheFieldAtFault() {
    Reading reading =
        read(
            "s STRUCT<a: ARRAY<DECIMAL(3,2)>, m: MAP<STRING, BOOLEAN>>, raw STRING",
            """
            {'s':{'a':[7.05,null],'m':{'k':true}},'raw':{'n': [1.50, 'x']}}
            {'s':{'a':{}}}
            """);
    assertThat(reading.rows()).containsExactly("[[[7.05, null], [k, true]], {\"n\":[1.50,\"x\"]}]");
    assertThat(reading.bad().get(0).reason()).isEqualTo("column 's.a': '{}' is not a valid ARRAY");
  }

  @Test
  void reportsKeysThatAreMissingMisspeltOrRequired() {
    assertThat(read("{'id':1}").warnings())
        .containsExactly("in has no column 'name', so it is null there");
    assertThat(read("id INT, unit_price INT", "{'id':1,'unitPrice':2}").badRows())
        .singleElement()
        .asString()
        .contains("column 'unit_price': it is missing, but there is 'unitPrice'");
    assertThat(read("id INT, n INT NOT NULL", "{'id':1}\n{'n':null}").badRows())
        .hasSize(2)
        .allMatch(row -> row.contains("NOT NULL"));
  }

  @Test
  void limitsNestingAndSize() {
    String half = "{'id':1,'other':[" + "1,".repeat(1_100_000) + "1]}";
    assertThat(read("[" + half + "," + half + "]").rows()).hasSize(2);
    assertThat(read(half.replace("1,1,", "1,1,1,1,")).bad().get(0).reason())
        .contains("past a limit", "2000000");
    assertThat(read("{'id':1}\n{'name':" + "[".repeat(100_000)).bad().get(0).reason())
        .contains("past a limit", "100");
    assertThat(refusal(() -> read("[{'name':'" + "x".repeat(17 << 20) + "'}]"))).contains("16 MB");
  }

  @Test
  void infersNestedTypesFromWholeRecordsOnly() throws IOException {
    assertThat(
            infer(
                Format.json(),
                """
                {"id":9007199254740993,"s":{"a":[1]},"zip":"01","mixed":1,"none":null,"e":{}}
                {"cut":1,"off":
                {"ID":2,"s":{"a":[1.5],"b":true},"mixed":{"x":1}}
                """))
        .isEqualTo(
            "id BIGINT,s STRUCT<a: ARRAY<DOUBLE>, b: BOOLEAN>,zip STRING,mixed STRING,none STRING,"
                + "e STRING");
  }

  @Test
  void asksForAllOfAFilesNewFieldsAtOnce() {
    Columns known = columns("s STRUCT<a: BIGINT>", Columns.Basis.INFERRED);
    String text =
        "{\"s\":{\"a\":1}}\n{\"cut\":\n{\"s\":{\"b\":null}}\n{\"t\":\"x\",\"s\":{\"b\":2}}";
    assertThatThrownBy(() -> Reading.of(Format.json(), known, input(text)))
        .isInstanceOfSatisfying(
            NewColumnsException.class,
            e ->
                assertThat(e.columns().toDDL())
                    .isEqualTo("s STRUCT<a: BIGINT, b: BIGINT>,t STRING"));
  }

  @Property(seed = "3", tries = 50)
  void knowsTheRawTextAndAUniquePlaceOfEachElementOfAnArray(@ForAll long seed) {
    Random random = new Random(seed);
    List<String> elements = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      String padding = "x".repeat(random.nextInt(i % 50 == 0 ? 9000 : 90));
      elements.add(
          List.of(
                  "{\"id\":\"" + padding + "!\"}",
                  '"' + padding + '"',
                  "" + random.nextLong(),
                  "null")
              .get(random.nextInt(4)));
    }
    Reading reading =
        read("[" + String.join(random.nextBoolean() ? "," : " ,\r\n ", elements) + "]");
    assertThat(reading.bad()).map(BadRowException::record).isEqualTo(elements);
    assertThat(reading.bad()).map(BadRowException::position).doesNotHaveDuplicates();
  }
}
