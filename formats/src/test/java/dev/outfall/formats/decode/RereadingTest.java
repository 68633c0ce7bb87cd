package dev.outfall.formats.decode;

import static dev.outfall.formats.decode.Columns.Basis.DECLARED;
import static dev.outfall.formats.decode.Columns.Basis.INFERRED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.NewColumnsException;
import dev.outfall.formats.avro.AvroFileRows;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Rejected records, decoded again, must give what their files give under the mended declaration.
 */
class RereadingTest {
  private static final Notation GERMAN =
      new Notation(ZoneOffset.UTC, "dd.MM.yyyy", null, null, ",");
  private static final String STRICT =
      "n BIGINT, id INT, price DECIMAL(5,2), day DATE, name STRING NOT NULL";
  private static final String MENDED =
      "name STRING, n BIGINT, id BIGINT, price DECIMAL(9,2), day DATE, extra STRING, region STRING";
  private static final String EVENT_COLUMNS = ", _op STRING, _sequence BIGINT";
  private static final Map<String, Optional<String>> FOLDERS =
      Map.of("region", Optional.of("a/b"), "unset", Optional.empty());

  private final Random random = new Random(Long.getLong("seed", 1));

  private record Declaration(InputReader reader, InputRereader rereader, Columns columns) {
    static Declaration of(Format format, String ddl) {
      return new Declaration(format::open, format, Reading.columns(ddl, DECLARED));
    }

    Reading read(byte[] file) {
      return Reading.of(
          reader, columns, new Input("in/a", new ByteArrayInputStream(file), FOLDERS));
    }

    Reading read(String file) {
      return read(file.getBytes(UTF_8));
    }

    Reading reread(BadRowException bad) {
      return reread(bad.record(), bad.position(), bad.context().orElseThrow());
    }

    Reading reread(String record, String position, String context) {
      InputReader again =
          (input, wanted, warnings) -> {
            try {
              return SerializationUtils.clone(rereader)
                  .forTask(wanted, warnings)
                  .open(record, position, context);
            } catch (Exception e) {
              throw new AssertionError(e);
            }
          };
      return Reading.of(again, columns, Reading.input(""));
    }
  }

  private static Format csv(boolean header, Notation notation) {
    return new CsvFormat(
        "UTF-8", 0, new CsvDialect(";", '"', header, "", null, false, false), notation);
  }

  private String oneOf(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** Checks each dead letter against the file's own reading, in which a row is known by its n. */
  private static void assertRereadsAsTheFile(Declaration strict, Declaration mended, byte[] file) {
    Reading first = strict.read(file);
    Reading direct = mended.read(file);
    int n = mended.columns().schema().fieldIndex("n");
    List<Object> taken = first.recorded().stream().map(row -> row.values.get(0)).toList();
    List<String> rejected = first.bad().stream().map(BadRowException::position).toList();
    List<String> rows = new ArrayList<>();
    List<BadRowException> stillBad = new ArrayList<>();
    for (BadRowException bad : first.bad()) {
      Reading again = mended.reread(bad);
      rows.addAll(again.rows());
      stillBad.addAll(again.bad());
      assertThat(again.bad()).allMatch(same -> same.context().equals(bad.context()));
    }
    assertThat(rows)
        .isNotEmpty()
        .isEqualTo(
            direct.recorded().stream()
                .filter(row -> !taken.contains(row.values.get(n)))
                .map(RecordedRow::toString)
                .toList());
    assertThat(stillBad)
        .isNotEmpty()
        .map(RereadingTest::describe)
        .isEqualTo(
            direct.bad().stream()
                .filter(bad -> rejected.contains(bad.position()))
                .map(RereadingTest::describe)
                .toList());
  }

  private static String describe(BadRowException bad) {
    return bad.position() + "|" + bad.reason() + "|" + bad.record();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void csvRecordsBindAsInTheirOwnFiles(boolean header) {
    for (int round = 0; round < 5; round++) {
      List<String> order = new ArrayList<>(List.of("n", "id", "price", "day", "name"));
      if (header) {
        order.add("extra");
        Collections.shuffle(order, random);
      }
      String ending = oneOf("\n", "\r\n", "\r");
      String names = String.join(";", order) + ending;
      StringBuilder file = new StringBuilder(oneOf("", "\uFEFF") + (header ? names : ""));
      for (int n = 0; n < 200; n++) {
        Map<String, String> fields =
            Map.of(
                "n", "" + n,
                "id", oneOf("1", "2", "3000000000", "3000000001", "x"),
                "price", oneOf("", "7", "7.5", "7,05", "123456"),
                "day", oneOf("", "", "2024-03-31", "31.03.2024"),
                "name",
                    oneOf(
                        "",
                        "größe",
                        "\uFEFFa",
                        "\"a;\"\"b\"\"\"",
                        "\"a\r\nb\n\"",
                        "5\" nail",
                        " x "),
                "extra", oneOf("", "\"\r\"", "😀"));
        file.append(order.stream().map(fields::get).collect(Collectors.joining(";")))
            .append(oneOf("", "", "", "", ";more"))
            .append(ending)
            .append(n % 50 == 49 ? names : "");
      }
      assertRereadsAsTheFile(
          Declaration.of(csv(header, Notation.STANDARD), STRICT),
          Declaration.of(
              csv(header, GERMAN),
              header
                  ? MENDED
                  : "n BIGINT, id BIGINT, price DECIMAL(9,2), day DATE, name STRING, region"
                      + " STRING"),
          file.toString().getBytes(UTF_8));
    }
  }

  private String object(int n) {
    List<String> members =
        new ArrayList<>(
            List.of(
                "\"n\":" + n,
                "\"id\":" + oneOf("1", "2", "3000000000", "\"x\""),
                "\"price\":" + oneOf("null", "7.05", "123456.5"),
                "\"day\":" + oneOf("null", "null", "\"2024-03-31\"", "\"31.03.2024\""),
                oneOf("\"other\":[]", "\"name\":null", "\"NAME\":\"größe\\n\"", "\"name\":\"a\""),
                oneOf("\"extra\":{\"a\": [1]}", "\"region\":\"own\"")));
    Collections.shuffle(members, random);
    return "{" + String.join(", ", members) + "}";
  }

  @ParameterizedTest
  @ValueSource(strings = {"lines", "array", "array on one line"})
  void jsonRecordsGiveTheirRows(String layout) {
    Stream<String> records = IntStream.range(0, 500).mapToObj(this::object);
    String file =
        switch (layout) {
          case "lines" ->
              records
                  .map(
                      record ->
                          record.contains("7,")
                              ? record.substring(0, record.length() - 1) + ",\"cut"
                              : record)
                  .collect(Collectors.joining("\n"));
          case "array" ->
              records
                  .map(record -> record.replace(", ", ",\n  "))
                  .collect(Collectors.joining(",\n", "[", "]"));
          default -> records.collect(Collectors.joining(",", "[", "]"));
        };
    assertRereadsAsTheFile(
        Declaration.of(Format.json(), STRICT),
        Declaration.of(
            new JsonFormat("UTF-8", new Notation(ZoneOffset.UTC, "dd.MM.yyyy", null, null, null)),
            MENDED),
        (object(1000).replace("7,", "8,") + "\n")
            .repeat(layout.equals("lines") ? 1 : 0)
            .concat(file)
            .getBytes(UTF_8));
  }

  private static Declaration events(String ddl, long base) {
    ChangeEventFormat format =
        new ChangeEventFormat(
            new JsonFormat("UTF-8", Notation.STANDARD),
            new DebeziumSettings(null, Map.of(), null, null, "__debezium_unavailable_value"),
            List.of("n"));
    return new Declaration(
        format.reader(base), format.rereader(), Reading.columns(ddl + EVENT_COLUMNS, DECLARED));
  }

  @Test
  void changeEventsKeepTheirSequence() {
    String file =
        IntStream.range(0, 500)
            .mapToObj(
                n ->
                    oneOf(
                            "{\"op\":\"c\",\"after\":%s}",
                            "{\"op\":\"d\",\"before\":%s}\nnull",
                            "{\"payload\":{\"op\":\"u\",\"after\":%s}}")
                        .replace("%s", object(n)))
            .collect(Collectors.joining("\n"));
    assertRereadsAsTheFile(
        events(STRICT, 30_000_000_000L), events(MENDED, 30_000_000_000L), file.getBytes(UTF_8));
  }

  @Test
  void linesOfTextGiveTheirRows() {
    String file =
        IntStream.range(0, 200)
            .mapToObj(n -> oneOf("", "", "3000000000", "x") + n)
            .collect(Collectors.joining("\r\n"));
    assertRereadsAsTheFile(
        Declaration.of(Format.text(), "n INT"),
        Declaration.of(Format.text(), "region STRING, n BIGINT"),
        file.getBytes(UTF_8));
  }

  private static Declaration avro(String ddl) {
    return new Declaration(
        (input, columns, warnings) -> new AvroFileRows(input, columns, ZoneOffset.UTC, warnings),
        AvroFileRows.rereader(ZoneOffset.UTC),
        Reading.columns(ddl, DECLARED));
  }

  @Test
  void avroRecordsComeBackFromTheirBytes() throws IOException {
    Schema schema =
        SchemaBuilder.record("R")
            .fields()
            .requiredLong("n")
            .requiredLong("id")
            .optionalString("name")
            .requiredBytes("blob")
            .requiredDouble("ratio")
            .requiredLong("small")
            .endRecord();
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (var writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>())) {
      writer.create(schema, file);
      for (long n = 0; n < 200; n++) {
        byte[] blob = new byte[random.nextInt(9)];
        random.nextBytes(blob);
        writer.append(
            new GenericRecordBuilder(schema)
                .set("n", n)
                .set("id", 1L << random.nextInt(60))
                .set("name", oneOf(null, "größe"))
                .set("blob", ByteBuffer.wrap(blob))
                .set("ratio", Double.valueOf(oneOf("NaN", "-0.0", "0.1")))
                .set("small", 1L << random.nextInt(40))
                .build());
      }
    }
    assertRereadsAsTheFile(
        avro("n BIGINT, id INT, name STRING NOT NULL"),
        avro(
            "blob BINARY, ratio DOUBLE, n BIGINT, id BIGINT, name STRING, small INT, region"
                + " STRING"),
        file.toByteArray());
  }

  /** Reads CSV with options that are written as in "header=false quote=". */
  private static Declaration csvWith(String options, String ddl) {
    Map<String, String> given =
        new HashMap<>(
            Map.of(
                "encoding",
                "UTF-8",
                "skip",
                "0",
                "quote",
                "\"",
                "header",
                "true",
                "trim",
                "false"));
    Stream.of(options.split(" ", -1))
        .map(option -> option.split("=", -1))
        .filter(pair -> pair.length == 2)
        .forEach(pair -> given.put(pair[0], pair[1]));
    CsvDialect dialect =
        new CsvDialect(
            ",",
            (given.get("quote") + CsvDialect.NO_QUOTE).charAt(0),
            Boolean.valueOf(given.get("header")),
            "",
            Boolean.valueOf(given.get("trim")),
            false,
            false);
    return Declaration.of(
        new CsvFormat(
            given.get("encoding"), Long.parseLong(given.get("skip")), dialect, Notation.STANDARD),
        ddl);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a,b~x,y          |              |                   | [x, y]
          a,b~"x" y,z~     |              | quote=            | ["x" y, z]
          a,b~x,y~         |              | encoding=ISO-8859-1 | [x, y]
          a,b~x,y~         |              | header=false      | [x, y]
          a,b~1,y~         | header=false | header=true       | no row
          a,b~1,y~         | header=false | header=false skip=1 | no row
          1,b~x,y~         | header=false | header=true       | its file's first row was not kept
          a,b~x,ö~         |              | encoding=ISO-8859-1 | it was kept as UTF-8 text
          a,b~b,a~x,y~     |              | skip=1            | skip_rows has changed
          a,b~1,"y~x,z"~   | quote=       |                   | a quoted line break
          a,b~1, "y~x,z"~  |              | trim=true         | a quoted line break
          a,b~x,"y~2,z"~   |              | quote=            | a quoted line break
          a,b~1,"cut       |              | quote=            | its file ends in the middle of it
          a,c~x,y~         |              | header=true       | [x, null]
          a,a ~x,y~        | header=false | header=true       | its file's first row was not kept
          """)
  void aChangedLayoutNeverGivesAnotherRow(
      String file, String before, String after, String expected) {
    List<BadRowException> bad =
        csvWith(String.valueOf(before), "a INT, b STRING").read(file.replace('~', '\n')).bad();
    Reading again =
        csvWith(String.valueOf(after), "a STRING, b STRING").reread(bad.get(bad.size() - 1));
    assertThat(
            Stream.concat(again.rows().stream(), again.badRows().stream())
                .findFirst()
                .orElse("no row"))
        .contains(expected);
  }

  @Test
  void aCutOffLineStaysRejectedThoughFewerColumnsWouldTakeIt() {
    BadRowException bad =
        csvWith("header=false", "a INT, b INT, c INT").read("1,2,3\n4,5").bad().get(0);
    assertThat(csvWith("header=false", "a INT, b INT").reread(bad).badRows())
        .singleElement()
        .asString()
        .contains("its file ends in the middle of it");
  }

  @Test
  void whatWouldRefuseAFileRejectsOnlyTheRecord() {
    BadRowException bad = csvWith("", "a INT").read("a\nx\n").bad().get(0);
    assertThat(csvWith("", "a STRING, b INT NOT NULL").reread(bad).badRows())
        .containsExactly("in/a:2 | in/a has no column 'b', which is declared NOT NULL | x");
  }

  @Test
  void aLetterThatLacksSomethingStaysRejected() {
    BadRowException bad = Declaration.of(Format.text(), "v INT").read("12345678901").bad().get(0);
    String context = bad.context().orElseThrow();
    Declaration mended = Declaration.of(Format.text(), "v BIGINT");
    assertThat(
            List.of(
                mended.reread("12345", "in/a:1", context),
                mended.reread(bad.record(), "in/a:1", null),
                mended.reread(bad.record(), "in/a:1", "{"),
                mended.reread(bad.record(), "in/a:1", "{\"version\":2}"),
                csvWith("header=false", "v BIGINT").reread(bad)))
        .map(
            reading ->
                reading
                    .bad()
                    .get(0)
                    .reason()
                    .replace("the record cannot be read again exactly: ", ""))
        .containsExactly(
            "its text was cut short or changed",
            "only its text was kept",
            "its dead letter is damaged",
            "the record was set aside by a newer release of Outfall",
            "it was read as text, not as csv");
  }

  @Test
  void readsAStoredContext() {
    String context =
        """
        {"version":1,"format":"csv","crc32c":2839306131,"folders":{"c":"7","d":null},"encoding":"UTF-8",
         "line":2,"first":false,"header":"b","skipRows":0,"delimiter":",","quote":"\\"","trims":false,"cutOff":false}
        """;
    assertThat(csvWith("", "b STRING, c INT, d INT").reread("x", "in/a:2", context).rows())
        .containsExactly("[x, 7, null]");
  }

  @Test
  void asksForColumnsThatInferredOnesLack() {
    for (Format format : List.of(Format.json(), Format.csv(",", true))) {
      String file = format instanceof JsonFormat ? "{\"a\":\"x\",\"b\":1}" : "a,b\nx,1\n";
      BadRowException bad = Declaration.of(format, "a INT").read(file).bad().get(0);
      Declaration inferred =
          new Declaration(
              format::open,
              format,
              Reading.columns("a STRING, region STRING, unset STRING", INFERRED));
      assertThatThrownBy(() -> inferred.reread(bad))
          .isInstanceOfSatisfying(
              NewColumnsException.class, e -> assertThat(e.columns().fieldNames()).endsWith("b"));
    }
  }
}
