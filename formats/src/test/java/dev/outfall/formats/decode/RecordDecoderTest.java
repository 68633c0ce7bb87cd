package dev.outfall.formats.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.connector.Context;
import dev.outfall.api.connector.Location;
import dev.outfall.api.option.Option;
import dev.outfall.api.option.Options;
import dev.outfall.api.row.Bytes;
import dev.outfall.formats.encode.CsvRowEncoder;
import dev.outfall.formats.encode.JsonRowEncoder;
import dev.outfall.formats.encode.ListedRows;
import dev.outfall.formats.encode.RowEncoder;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.message.BadMessageException;
import dev.outfall.formats.message.MessageDecoder;
import dev.outfall.formats.message.MessageFormat;
import dev.outfall.formats.message.MessageFormats;
import dev.outfall.formats.message.MessageText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reads messages, which are these decoders' only use. */
class RecordDecoderTest {
  private static final StructType ROW = StructType.fromDDL("other INT, id INT, name STRING");
  private static final Selection PAYLOAD = Selection.of(ROW, List.of("id", "name"));

  private final List<String> warnings = new ArrayList<>();

  @Test
  void jsonFillsTheChosenColumnsInAnyLayout() {
    assertThat(
            read(
                json(),
                "{\"name\":\"a\",\"id\":1,\"other\":9}",
                "\uFEFF {\n \"ID\": \"2\"\n}\r\n",
                "{\"name\":\"" + "é".repeat(9000) + "\"}"))
        .containsExactly(
            "[null, 1, a]", "[null, 2, null]", "[null, null, " + "é".repeat(9000) + "]");
    assertThat(warnings).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                     | not a JSON object
          null                   | not a JSON object
          7                      | not a JSON object
          [{"id":1}]             | format = 'text'
          {}                     | none of the keys 'id, name'
          {"payload":{"id":1}}   | an object inside is a STRUCT
          {"id":1} x             | more text follows
          {"id":1}{"id":2}       | more text follows
          {"id":1}}              | more text follows
          {"id":1                | cut off
          {"id":1,"x":["a        | cut off
          id=1                   | malformed
          {"id":1.5}             | column 'id': '1.5'
          {"id":"x"}             | try_cast
          {"id":1,"id":2}        | this key twice; null
          {"id":1,"na_me":"a"}   | declare the column as `na_me`
          """)
  void aBadJsonMessageHarmsNeitherNeighbour(String message, String problem) {
    List<String> read = read(json(), "{\"id\":1}", message, "{\"id\":3}");

    assertThat(read.get(1)).startsWith("bad: ").contains(problem);
    assertThat(read).startsWith("[null, 1, null]").endsWith("[null, 3, null]");
  }

  @Test
  void textAfterAnObjectIsFoundAtAnyDistance() {
    for (int length = 3980; length < 4010; length++) {
      String object = "{\"name\":\"" + "a".repeat(length) + "\"}";
      assertThat(read(json(), object + "x").get(0)).contains("more text follows");
    }
  }

  @Test
  void aKeyThatNoMessageHasIsWarnedOf() {
    read(json(), "{\"id\":1}", "{\"id\":2}");

    assertThat(warnings).containsExactly("some records have no key 'name', so it is null there");
  }

  @Test
  void bytesThatAreNoTextAreNeverReplaced() {
    byte[] latin = "{\"name\":\"é\"}".getBytes(StandardCharsets.ISO_8859_1);
    byte[] avro = {0, 0, 0, 0, 7, 2, 2, 'a'};

    assertThat(read(json(), latin)).contains("not UTF-8 text", "set encoding");
    assertThat(read(json(), avro)).contains("bad: ", "format = 'avro'");
    assertThat(read(json("encoding", "latin1"), latin)).isEqualTo("[null, null, é]");
    assertThat(read(json(), "{\"name\":\"\uFFFD\"}")).containsExactly("[null, null, \uFFFD]");
    assertThat(MessageText.raw(latin)).isEqualTo("eyJuYW1lIjoi6SJ9");
  }

  @Test
  void csvTakesADelimiterOfSeveralCharacters() {
    assertThat(
            read(
                csv("delimiter", ", "),
                "1, a,b\n",
                "2, \"x, \"\"y\"\"\nz\"\r\n",
                "3, ",
                "4, 5\" nail"))
        .containsExactly(
            "[null, 1, a,b]", "[null, 2, x, \"y\"\nz]", "[null, 3, null]", "[null, 4, 5\" nail]");
  }

  @Test
  void csvRefusesWhatIsNotOneRecordOfTheColumns() {
    List<String> read =
        read(csv(), "1", "1,a,b", "", ",", "1,\"a", "1,\"a\"b", "1,a\n2", "id,name");

    assertThat(read)
        .zipSatisfy(
            List.of(
                "1 field, not 2",
                "3 fields, not 2",
                "1 field, not 2",
                "keep_empty",
                "not closed",
                "text follows",
                "line break",
                "column 'id'"),
            (result, problem) -> assertThat(result).startsWith("bad: ").contains(problem));
  }

  @Test
  void csvObeysItsOptions() {
    assertThat(read(csv("nullValue", "NA"), "NA,a")).containsExactly("[null, null, a]");
    assertThat(read(csv("quote", ""), "1,\"a")).containsExactly("[null, 1, \"a]");
    assertThat(read(csv("keep_empty", "true"), ",\"\"")).containsExactly("[null, null, ]");
    assertThat(read(csv("ignoreLeadingWhiteSpace", "true"), "1,  a", "2, \"b,c\" "))
        .containsExactly("[null, 1, a]", "[null, 2, b,c]");
    assertThat(warnings).isEmpty();

    assertThat(read(csv(), "1, a")).containsExactly("[null, 1,  a]");
    assertThat(warnings).singleElement().asString().contains("set delimiter = ', '");
  }

  @Test
  void optionsForTheTopOfAFileAreRefused() {
    csv("header", "false");
    assertThat(warnings).isEmpty();

    csv("header", "true", "skip_rows", "1");
    MessageFormats.bytes(context("delimiter", ";"));
    assertThat(warnings)
        .containsExactly("refused header", "refused skip_rows", "refused delimiter");
  }

  @Test
  void textAndBytesFillOneColumn() throws Exception {
    StructType columns = StructType.fromDDL("a STRING, b BINARY, c INT");
    RecordedRow row = new RecordedRow(3);
    for (String name : columns.fieldNames()) {
      MessageFormats.text()
          .decoder(Selection.of(columns, List.of(name)), warnings::add)
          .decode("7\n".getBytes(UTF_8), row);
    }

    assertThat(row).hasToString("[7\n, [55, 10], 7]");
  }

  @Property(seed = "3", tries = 300)
  void readsBackWhatTheSinksEncodersWrite(@ForAll long seed) throws Exception {
    Random random = new Random(seed);
    char delimiter = ",;\t |".charAt(random.nextInt(5));
    Selection columns =
        Selection.all(
            StructType.fromDDL("a STRING, n BIGINT, x DOUBLE, list ARRAY<STRING>, z STRING"));
    Map<RowEncoder, MessageDecoder> pairs =
        Map.of(
            new JsonRowEncoder(columns),
            MessageFormats.json().decoder(columns, warnings::add),
            new CsvRowEncoder(columns, delimiter),
            MessageFormats.csv(String.valueOf(delimiter)).decoder(columns, warnings::add));
    List<Object[]> rows = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      Object[] values = {
        text(random), random.nextLong(), random.nextGaussian(), List.of(text(random)), text(random)
      };
      random.ints(random.nextInt(9), 0, values.length).forEach(index -> values[index] = null);
      rows.add(values);
    }
    ListedRows written =
        new ListedRows(columns.row(), rows.stream().map(ListedRows::rowOf).toList());
    for (Object[] values : rows) {
      written.next();
      for (Map.Entry<RowEncoder, MessageDecoder> pair : pairs.entrySet()) {
        Bytes bytes = pair.getKey().encode(written.row());
        RecordedRow row = new RecordedRow(values.length);
        pair.getValue()
            .decode(
                Arrays.copyOfRange(bytes.array(), bytes.offset(), bytes.offset() + bytes.length()),
                row);
        assertThat(row).hasToString(Arrays.toString(values));
      }
    }
  }

  @Property(seed = "4", tries = 2000)
  void csvSplitsAMessageAsItSplitsALineOfAFile(@ForAll long seed) {
    Random random = new Random(seed);
    String delimiter = List.of(",", ", ", "||").get(random.nextInt(3));
    List<String> pieces = List.of("a", "\"", "\"\"", " ", ",", "|", delimiter, "\"b\"");
    String line =
        "1"
            + delimiter
            + random
                .ints(random.nextInt(6), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(Collectors.joining());
    Reading file =
        Reading.of(
            Format.csv(delimiter, false), "id INT, name STRING", "0" + delimiter + "a\n" + line);

    String message = read(csv("delimiter", delimiter, "keep_empty", "true"), line).get(0);

    assertThat(message)
        .as(line)
        .startsWith(file.bad().isEmpty() ? "[null, " + file.rows().get(1).substring(1) : "bad: ");
  }

  private static String text(Random random) {
    List<String> pieces =
        List.of("a", ",", ";", "\t", " ", "|", "\"", "\\", "\n", "\r", "é", "😀", "\uFEFF", "\0");
    return random
        .ints(random.nextInt(6), 0, pieces.size())
        .mapToObj(pieces::get)
        .collect(Collectors.joining());
  }

  private MessageFormat json(String... options) {
    return MessageFormats.json(context(options));
  }

  private MessageFormat csv(String... options) {
    return MessageFormats.csv(context(options));
  }

  private List<String> read(MessageFormat format, String... messages) {
    MessageDecoder decoder = format.decoder(PAYLOAD, warnings::add);
    List<String> read =
        Stream.of(messages).map(text -> decode(decoder, text.getBytes(UTF_8))).toList();
    decoder.finish();
    return read;
  }

  private String read(MessageFormat format, byte[] message) {
    return decode(format.decoder(PAYLOAD, warnings::add), message);
  }

  private static String decode(MessageDecoder decoder, byte[] message) {
    RecordedRow row = new RecordedRow(ROW.size());
    try {
      decoder.decode(message, row);
      return row.toString();
    } catch (BadMessageException e) {
      return "bad: " + e.reason() + "; " + e.hint().orElse(null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Context context(String... namesAndValues) {
    Map<Option<?>, Map<String, String>> given = new HashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      String name = namesAndValues[i];
      given.put(
          FormatOptions.ALL.stream()
              .filter(option -> option.name().equals(name))
              .findFirst()
              .orElseThrow(),
          Map.of("", namesAndValues[i + 1]));
    }
    return new Given(new Options(given), ZoneOffset.UTC, "in", warnings);
  }

  private record Given(Options options, ZoneId zone, String name, List<String> refusals)
      implements Context {
    @Override
    public Path folder() {
      throw new UnsupportedOperationException();
    }

    @Override
    public Location locate(String path) {
      throw new AssertionError("a format needs no path");
    }

    @Override
    public SparkSession spark() {
      throw new AssertionError("a format needs no Spark");
    }

    @Override
    public void refuse(Option<?> option, String message, @Nullable String hint) {
      refusals.add("refused " + option);
    }

    @Override
    public void refuseColumn(String column, String reason, @Nullable String hint) {
      refusals.add("refused " + column);
    }
  }
}
