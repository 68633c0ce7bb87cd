package dev.outfall.formats.avro;

import static dev.outfall.formats.avro.Decoded.bytes;
import static dev.outfall.formats.avro.Decoded.read;
import static dev.outfall.formats.avro.Decoded.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.formats.decode.BadValueException;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.RandomData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AvroDecodingTest {
  private static final Schema EVERYTHING =
      record(
          """
          {'name':'a','type':{'type':'array','items':['null','double','string']}},
          {'name':'first','type':'long'},
          {'name':'m','type':{'type':'map','values':{'type':'fixed','name':'F','size':3}}},
          {'name':'r','type':{'type':'record','name':'S','fields':[{'name':'b','type':'boolean'},
            {'name':'f','type':'float'},{'name':'e','type':{'type':'enum','name':'E','symbols':['X','Y']}}]}},
          {'name':'raw','type':'bytes'},
          {'name':'last','type':{'type':'array','items':'int'}}
          """);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'int' | 7 | BIGINT | [7]
          'int' | 7 | DECIMAL(3,2) | [7.00]
          'int' | 10 | DECIMAL(3,2) | '10' does not fit DECIMAL(3,2)
          'int' | -128 | TINYINT | [-128]
          'int' | 128 | TINYINT | '128' does not fit TINYINT
          'int' | 16777217 | FLOAT | does not fit FLOAT
          'int' | 7 | STRING | an Avro int, which cannot be read as STRING
          'int' | 7 | DATE | cannot be read as DATE
          'long' | 2147483648 | INT | does not fit INT
          'long' | 9007199254740992 | DOUBLE | [9.007199254740992E15]
          'long' | 9007199254740993 | DOUBLE | does not fit DOUBLE
          'long' | 9223372036854775807 | DOUBLE | does not fit DOUBLE
          'long' | 5 | TIMESTAMP | cannot be read as TIMESTAMP
          'float' | 1.5 | DOUBLE | [1.5]
          'double' | 1.5 | FLOAT | [1.5]
          'double' | 0.1 | FLOAT | does not fit FLOAT
          'double' | 1.5 | BIGINT | cannot be read as BIGINT
          'boolean' | true | BOOLEAN | [true]
          'string' | 'A' | STRING | [[65]]
          'bytes' | '\\u00ff' | BINARY | [[-1]]
          'bytes' | '\\u00ff' | STRING | not UTF-8
          {'type':'enum','name':'E','symbols':['X','Y']} | 'Y' | STRING | [Y]
          {'type':'fixed','name':'F','size':2} | 'AB' | BINARY | [[65, 66]]
          {'type':'fixed','name':'F','size':16,'logicalType':'uuid'} | 'ABCDEFGHIJKLMNOP' | STRING | [41424344-4546-4748-494a-4b4c4d4e4f50]
          {'type':'int','logicalType':'date'} | -1 | DATE | [-1]
          {'type':'int','logicalType':'time-millis'} | 9 | INT | [9]
          {'type':'long','logicalType':'timestamp-millis'} | -2 | TIMESTAMP | [-2000]
          {'type':'long','logicalType':'timestamp-millis'} | 9223372036854776 | TIMESTAMP | does not fit
          {'type':'long','logicalType':'timestamp-micros'} | 2 | TIMESTAMP | [2]
          {'type':'long','logicalType':'timestamp-micros'} | 2 | TIMESTAMP_NTZ | cannot be read
          {'type':'long','logicalType':'timestamp-nanos'} | -2000 | TIMESTAMP | [-2]
          {'type':'long','logicalType':'timestamp-nanos'} | 2001 | TIMESTAMP | does not fit
          {'type':'long','logicalType':'timestamp-nanos'} | 2001 | BIGINT | [2001]
          {'type':'long','logicalType':'local-timestamp-millis'} | 2 | TIMESTAMP_NTZ | [2000]
          {'type':'bytes','logicalType':'decimal','precision':4,'scale':2} | '\\u00fd?' | DECIMAL(6,3) | [-7.050]
          {'type':'bytes','logicalType':'decimal','precision':4,'scale':2} | '\\u00fd?' | DECIMAL(6,1) | '-7.05' does not fit
          {'type':'bytes','logicalType':'decimal','precision':4,'scale':2} | '\\u00fd?' | DOUBLE | does not fit
          {'type':'bytes','logicalType':'decimal','precision':4,'scale':2} | 'd' | INT | [1]
          {'type':'bytes','logicalType':'decimal','precision':4,'scale':2} | 'd' | BINARY | cannot be read
          {'type':'bytes','logicalType':'decimal','precision':2000000000,'scale':2000000000} | 'd' | INT | cannot be read
          ['int','null'] | null | INT | [null]
          ['int','null'] | null | INT NOT NULL | declared NOT NULL
          ['null','int','string'] | {'int':1} | INT | [1]
          ['null','int','string'] | {'string':'1'} | INT | cannot be read as INT
          {'type':'array','items':['null','int']} | [{'int':1},null] | ARRAY<BIGINT> | [[1, null]]
          {'type':'array','items':'int'} | [1] | INT | cannot be read as INT
          {'type':'map','values':'int'} | {'A':1} | MAP<STRING,INT> | [[[65], 1]]
          """)
  void readsAValueExactlyOrNamesItsColumn(
      String type, String json, String declared, String expected) throws IOException {
    Schema writer = record("{'name':'v','type':" + type + "}");
    String result = read(writer, "v " + declared, bytes(writer, "{'v':" + json + "}"));
    if (expected.startsWith("[")) {
      assertThat(result).isEqualTo(expected);
    } else {
      assertThat(result).startsWith("column 'v': ").contains(expected);
    }
  }

  @Test
  void bindsFieldsByName() throws IOException {
    Schema writer =
        record(
            "{'name':'ID','type':'int'},{'name':'unitPrice','type':'int'},{'name':'n','type':'int'},{'name':'N','type':'int'}");
    byte[] bytes = bytes(writer, "{'ID':1,'unitPrice':2,'n':3,'N':4}");
    assertThat(read(writer, "N INT, other INT, id INT", bytes)).isEqualTo("[4, null, 1]");
    assertThat(read(writer, "id INT, other INT NOT NULL", bytes)).contains("'other'", "NOT NULL");
    assertThat(read(writer, "id INT, unit_price INT", bytes))
        .contains("'unit_price'", "'unitPrice'");
    assertThat(read(writer, "a INT, b INT", bytes)).contains("none of the declared fields");
  }

  @Test
  void namesANestedField() throws IOException {
    byte[] bytes =
        bytes(
            EVERYTHING,
            "{'a':[],'first':1,'m':{},'r':{'b':true,'f':1,'e':'X'},'raw':'','last':[]}");
    assertThat(read(EVERYTHING, "r STRUCT<e: STRING, B: BOOLEAN>", bytes)).isEqualTo("[[X, true]]");
    assertThat(read(EVERYTHING, "r STRUCT<e: INT>", bytes)).startsWith("column 'r.e'");
  }

  @Property(seed = "1", tries = 200)
  void skipsWhatNoColumnWants(@ForAll long seed) throws IOException {
    GenericRecord record = (GenericRecord) new RandomData(EVERYTHING, 1, seed).iterator().next();
    assertThat(read(EVERYTHING, "last ARRAY<INT>, first BIGINT", Decoded.write(EVERYTHING, record)))
        .isEqualTo(List.of(record.get("last"), record.get("first")).toString());
  }

  @Property(seed = "2", tries = 300)
  void givesARowOrAReasonForDamagedBytes(
      @ForAll long seed, @ForAll @Size(min = 1, max = 4) byte[] noise) throws IOException {
    byte[] bytes = Decoded.write(EVERYTHING, new RandomData(EVERYTHING, 1, seed).iterator().next());
    assertThat(
            read(
                EVERYTHING,
                "first BIGINT",
                Arrays.copyOf(bytes, Math.floorMod(seed, bytes.length))))
        .contains("does not follow");
    System.arraycopy(
        noise, 0, bytes, Math.floorMod(seed, bytes.length - noise.length), noise.length);
    assertThat(
            read(
                EVERYTHING,
                "m MAP<STRING,BINARY>, r STRUCT<e: STRING>, raw BINARY, last ARRAY<INT>",
                bytes))
        .containsPattern("^\\[|^column '|does not follow|bytes are left");
  }

  @Test
  @Timeout(10)
  void believesNoLengthOrCount() {
    byte[] huge = HexFormat.of().parseHex("02feffffff0700");
    for (String type :
        List.of("'bytes'", "{'type':'array','items':'null'}", "{'type':'map','values':'int'}")) {
      Schema writer = record("{'name':'id','type':'int'},{'name':'v','type':" + type + "}");
      assertThat(read(writer, "id INT", huge)).contains("does not follow");
    }
    assertThat(
            read(
                record("{'name':'v','type':{'type':'map','values':'int'}}"),
                "v MAP<STRING,INT>",
                HexFormat.of().parseHex("0402410202410400")))
        .contains("a key twice");
  }

  @Test
  @Timeout(10)
  void boundsRecordsThatHoldThemselves() throws IOException {
    Schema list = record("{'name':'next','type':['null','R']},{'name':'id','type':'int'}");
    assertThat(read(list, "id INT", bytes(list, "{'next':{'R':{'next':null,'id':2}},'id':1}")))
        .isEqualTo("[1]");
    byte[] endless = new byte[1 << 20];
    Arrays.fill(endless, (byte) 2);
    assertThat(read(list, "id INT", endless)).contains("nested more than 100");
    assertThatThrownBy(() -> AvroTypes.columns(list)).hasMessageContaining("holds itself");
  }

  @Test
  @Timeout(10)
  void takesNoTimeOverASchemaThatDoublesAtEachLevel() throws BadValueException {
    String type = "{'type':'record','name':'L0','fields':[]}";
    for (int level = 1; level < 60; level++) {
      type =
          "{'type':'record','name':'L%d','fields':[{'name':'a','type':%s},{'name':'b','type':'L%d'}]}"
              .formatted(level, type, level - 1);
    }
    String text =
        "{'type':'record','name':'R','fields':[{'name':'id','type':'int'},{'name':'v','type':"
            + type
            + "}]}";
    Schema writer = AvroTypes.parse(List.of(text.replace('\'', '"')));
    assertThat(read(writer, "id INT", new byte[] {2})).isEqualTo("[1]");
    assertThatThrownBy(() -> AvroTypes.columns(writer)).hasMessageContaining("too large to infer");
  }

  @Test
  void aRecordWithTooManyItemsIsABadRow() throws IOException {
    Schema writer = record("{'name':'a','type':{'type':'array','items':'int'}}");
    GenericData.Record many = new GenericData.Record(writer);
    many.put("a", Collections.nCopies(2_000_001, 1));
    assertThat(Decoded.read(writer, "a ARRAY<INT>", Decoded.write(writer, many)))
        .contains("more than 2000000 items");
  }
}
