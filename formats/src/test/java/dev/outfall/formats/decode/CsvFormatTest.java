package dev.outfall.formats.decode;

import static dev.outfall.formats.decode.Reading.columns;
import static dev.outfall.formats.decode.Reading.infer;
import static dev.outfall.formats.decode.Reading.input;
import static dev.outfall.formats.decode.Reading.refusal;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.api.source.NewColumnsException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvFormatTest {
  private static final String COLUMNS = "id INT, name STRING";
  private static final Format CSV = csv(",", null, 0);

  private static Format csv(String delimiter, Boolean header, int skipRows) {
    return new CsvFormat(
        "UTF-8",
        skipRows,
        new CsvDialect(delimiter, '"', header, "", null, false, false),
        Notation.STANDARD);
  }

  private static Reading read(String text) {
    return Reading.of(CSV, COLUMNS, text);
  }

  private static Reading read(String label, byte[] bytes) {
    return Reading.of(
        CSV,
        columns(COLUMNS, Columns.Basis.DECLARED),
        new Input(label, new ByteArrayInputStream(bytes)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,name\n1,a\n2,b",
        "\uFEFFid,name\r\n1,a\r\n2,b\r\n",
        "id,name\r1,a\r2,b\r",
        " NAME ,other,Id\na,x,1\nb,y,2\n",
        "\n,\nid,name\n\n1,a\n,,,\n  \n\"\",\"\"\n2,b\n\n",
        "\"id\",\"name\",\n\"1\",\"a\",\n\"2\",\"b\",\n",
        "id,name,x,x\n1,a,,\n2,b,,\n"
      })
  void givesTheCleanFilesRows(String text) {
    Reading reading = read(text);
    assertThat(reading.rows()).containsExactly("[1, a]", "[2, b]");
    assertThat(reading.bad()).isEmpty();
    assertThat(reading.warnings()).isEmpty();
  }

  @Test
  void reportsEachBadRowWithItsLineAndRawTextAndGoesOn() {
    Reading reading =
        read(
            String.join(
                "\r\n",
                "id,name",
                "1,\"a",
                "b\"",
                "x,\"c",
                "d\"",
                "3",
                "4,\"e\"f",
                "id,name",
                "5,g\\",
                "6,\"h"));
    assertThat(reading.rows()).containsExactly("[1, a\r\nb]", "[5, g\\]");
    assertThat(reading.badRows())
        .containsExactly(
            "in:4 | column 'id': 'x' is not a valid INT | x,\"c\r\nd\"",
            "in:6 | the row has 1 field, not 2 | 3",
            "in:7 | a quoted field is not closed, or text follows it | 4,\"e\"f",
            "in:8 | the row repeats the header | id,name",
            "in:10 | a quoted field is not closed, or text follows it | 6,\"h");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          id;name/1;a # set delimiter = ';'
          "id";"name"/1;a # set delimiter = ';'
          id\tname/1\ta # set delimiter = '\\t'
          Report//id,name/1,a # skip_rows
          Report,,/id,name,x/1,a,b # skip_rows
          1,a/2,b # header = false
          id, name/1, a # ignoreLeadingWhiteSpace
          id, name/1,"a"/2, b # ignoreLeadingWhiteSpace
          id, name, x/1, a, # ignoreLeadingWhiteSpace
          id,name;x;y/1,a;b;c # set delimiter = ';'
          id,name,ID/1,a,2 # 'ID' twice
          id,name/1,"a/2,b/3,c # in:2: a quoted field is not closed
          id,name/1,"a/2,"b"/3,c # in:2: a quoted field is not closed
          """)
  void refusesAFileThatItWouldMisreadWithDeclaredOrInferredColumns(String lines, String cause) {
    String text = lines.replace('/', '\n');
    assertThat(refusal(() -> read(text))).contains(cause);
    assertThat(refusal(() -> infer(CSV, text))).contains(cause);
  }

  @Test
  void saysHowManyLinesToSkip() {
    String text = "name,Export\nby,me\n\nid,name\n1,a\n";
    assertThat(refusal(() -> read(text))).endsWith("set skip_rows = 3");
    assertThat(Reading.of(csv(",", null, 3), COLUMNS, text).rows()).containsExactly("[1, a]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          DOUBLE # "1,5" # decimal_separator = ','
          DATE # 31/01/2024 # dateFormat
          TIMESTAMP # 31.01.2024 10:00 # timestampFormat
          """)
  void refusesAFileInAnotherNotation(String type, String value, String option) {
    String text = "v\n" + value + "\n" + value + "\n";
    assertThat(refusal(() -> Reading.of(CSV, "v " + type, text))).contains("column 'v'", option);
    assertThat(refusal(() -> infer(CSV, text))).contains("column 'v'", option);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1,234.50", "1.234,50", "-1,234,567"})
  void infersNoTypeForNumbersWithThousandsSeparators(String value) {
    assertThat(refusal(() -> infer(CSV, "v\n7.05\n\"" + value + "\"\n")))
        .contains("column 'v': '" + value + "'", "thousands separator");
  }

  @Test
  void takesNoRowFromTheHeaderOfAJoinedFileWithAByteOrderMark() {
    String file = "\uFEFF\"a\",\"b\"\n1,2\n";
    Reading reading = Reading.of(CSV, "a STRING, b STRING", file + file);
    assertThat(reading.rows()).containsExactly("[1, 2]", "[1, 2]");
    assertThat(reading.badRows()).singleElement().asString().contains("in:3 | the row repeats");
  }

  @Test
  void refusesALaterFileWithNoHeaderAndAnotherDelimiter() {
    Columns known = columns("_c0 STRING, _c1 STRING", Columns.Basis.INFERRED);
    assertThat(refusal(() -> Reading.of(csv(",", false, 0), known, input("x;a\ny;b\n"))))
        .contains("set delimiter = ';'");
  }

  @Test
  void roundsNoLongIdThatIsWrittenAsAFraction() {
    Reading reading =
        Reading.of(
            CSV, "v DOUBLE", "v\n9007199254740993.0\n9.007199254740993e15\n9007199254740992.0\n");
    assertThat(reading.rows()).containsExactly("[9.007199254740992E15]");
    assertThat(reading.badRows()).hasSize(2).allMatch(row -> row.contains("more digits"));
  }

  @Test
  void takesSomeValuesInAnotherNotationForBadRows() {
    Reading reading = Reading.of(CSV, "v DATE", "v\n31/01/2024\n30/01/2024\n1970-01-01\n");
    assertThat(reading.rows()).containsExactly("[0]");
    assertThat(reading.bad()).hasSize(2);
  }

  @Test
  void warnsOfAMissingColumnUnlessItIsMisspeltOrRequired() {
    Reading reading = read("id\n1\n");
    assertThat(reading.rows()).containsExactly("[1, null]");
    assertThat(reading.warnings()).containsExactly("in has no column 'name', so it is null there");
    assertThat(refusal(() -> Reading.of(CSV, "id INT, unit_price INT", "id,Unit Price\n1,2\n")))
        .contains("'unit_price'", "`Unit Price`");
    assertThat(refusal(() -> Reading.of(CSV, "id INT, n INT NOT NULL", "id\n1\n")))
        .contains("NOT NULL");
    assertThat(Reading.of(CSV, "id INT, n INT NOT NULL", "id,n\n1,\n").badRows())
        .containsExactly("in:2 | column 'n': no value, but it is declared NOT NULL | 1,");
  }

  @Test
  void bindsByPositionWithoutAHeader() throws IOException {
    Format bare = csv(",", false, 0);
    assertThat(Reading.of(bare, COLUMNS, "1,a\n2,b\n").rows()).containsExactly("[1, a]", "[2, b]");
    assertThat(infer(bare, "1,a\n")).isEqualTo("_c0 BIGINT,_c1 STRING");
    assertThat(refusal(() -> Reading.of(bare, COLUMNS, "1;a\n"))).contains("delimiter = ';'");
  }

  @Test
  void keepsEmptyStringsAndRowsOfNullsOnlyWhenReadingBack() {
    String text = "name\n\"\"\n\n \nname\n";
    Format written = Format.csv(",", true);
    assertThat(
            Reading.of(written, columns("name STRING", Columns.Basis.READ_BACK), input(text))
                .rows())
        .containsExactly("[]", "[null]", "[ ]", "[name]");
    assertThat(read("id,name\n1,\"\"\n").rows()).containsExactly("[1, null]");
  }

  @Test
  void infersOnlyTypesThatKeepEveryValue() throws IOException {
    assertThat(
            infer(
                CSV,
                """
                n,zip,huge,price,mixed,none,part,ok,day,at,phone,
                1,01234,123456789012345678901,7.05,9007199254740993,,12E3,true,2024-01-31,2024-01-31,+4930,
                -2,99999,1,3,0.5,,1,FALSE,,2024-01-31 10:00:00,+4940,
                """))
        .isEqualTo(
            "n BIGINT,zip STRING,huge DECIMAL(38,0),price DOUBLE,mixed DECIMAL(38,1),none STRING,"
                + "part STRING,ok BOOLEAN,day DATE,at TIMESTAMP,phone STRING");
  }

  @Test
  void asksForNewColumnsAndGuardsInferredNumbers() {
    Columns known = columns("id BIGINT", Columns.Basis.INFERRED);
    assertThatThrownBy(() -> Reading.of(CSV, known, input("extra,ID\n1.5,1\n")))
        .isInstanceOfSatisfying(
            NewColumnsException.class,
            e -> assertThat(e.columns().toDDL()).isEqualTo("id BIGINT,extra DOUBLE"));
    assertThat(Reading.of(CSV, known, input("id\n007\n")).bad()).hasSize(1);
  }

  @Test
  void readsEveryMemberOfAGzipFileAndRefusesOneThatIsCutOff() throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    int firstMember = 0;
    for (String part : List.of("id,name\n1,a\n", "2,b\n")) {
      firstMember = zipped.size();
      try (OutputStream out = new GZIPOutputStream(zipped)) {
        out.write(part.getBytes(UTF_8));
      }
    }
    assertThat(read("in.GZ", zipped.toByteArray()).rows()).containsExactly("[1, a]", "[2, b]");
    for (int length = 1; length < zipped.size(); length++) {
      byte[] cut = Arrays.copyOf(zipped.toByteArray(), length);
      if (length != firstMember) {
        assertThat(refusal(() -> read("in.gz", cut))).contains("in.gz is cut off");
      }
    }
  }

  @Test
  void refusesBytesInAnotherEncodingUnlessAMarkNamesIt() {
    String text = "id,name\n1,größe\n";
    assertThat(refusal(() -> read("in", text.getBytes(ISO_8859_1)))).contains("set encoding");
    assertThat(refusal(() -> read("in", "id,name\n".getBytes(UTF_16LE)))).contains("set encoding");
    assertThat(read("in", ("\uFEFF" + text).getBytes(UTF_16LE)).rows())
        .containsExactly("[1, größe]");
  }

  @Test
  void refusesARecordPastTheLimit() {
    assertThat(refusal(() -> read("id,name\n1," + "語".repeat(6 << 20)))).contains("in:2", "16 MB");
    assertThat(
            refusal(() -> read("id,name\n1,\"" + ("語".repeat(1023) + "\n").repeat(6 << 10) + "\"")))
        .contains("in:2", "16 MB");
    assertThat(refusal(() -> read("id,name\n1,\"" + "\n".repeat(600_000))))
        .contains("in:2", "more than 500000 lines");
    assertThat(refusal(() -> read("id,name\n1," + "x".repeat(17 << 20)))).contains("in:2", "16 MB");
    assertThat(refusal(() -> read("id,name\n1,\"" + ("x".repeat(1023) + "\n").repeat(17 << 10))))
        .contains("in:2", "16 MB");
  }

  @Property(seed = "2", tries = 200)
  void readsAnyQuotedTextAndKnowsEachRecordsPlace(@ForAll long seed) {
    Random random = new Random(seed);
    String delimiter = List.of(",", "\t", "|~|").get(random.nextInt(3));
    String ending = List.of("\n", "\r\n", "\r").get(random.nextInt(3));
    StringBuilder text = new StringBuilder("name" + delimiter + "id" + ending);
    List<String> rows = new ArrayList<>();
    List<String> bad = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      String value =
          random
              .ints(1 + random.nextInt(i == 7 ? 20_000 : 8), 0, 9)
              .mapToObj(c -> "a,\"\r\n\\|é ".substring(c, c + 1))
              .collect(Collectors.joining());
      boolean good = random.nextBoolean();
      String record = '"' + value.replace("\"", "\"\"") + '"' + delimiter + (good ? "1" : "|");
      if (good) {
        rows.add("[1, " + value + "]");
      } else {
        long line = text.toString().lines().count() + 1;
        bad.add("in:" + line + " | column 'id': '|' is not a valid INT | " + record);
      }
      text.append(record).append(ending);
    }
    Reading reading = Reading.of(csv(delimiter, null, 0), COLUMNS, text.toString());
    assertThat(reading.rows()).isEqualTo(rows);
    assertThat(reading.badRows()).isEqualTo(bad);
  }
}
