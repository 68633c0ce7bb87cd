package dev.outfall.formats.avro;

import static dev.outfall.formats.avro.Decoded.record;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.row.Bytes;
import dev.outfall.formats.decode.RecordedRow;
import dev.outfall.formats.encode.ListedRows;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.message.BadMessageException;
import dev.outfall.formats.message.MessageDecoder;
import dev.outfall.testkit.server.SchemaRegistryStandIn;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The registry here is a stand-in. */
class AvroMessagesTest {
  private static final Schema ID = record("{'name':'id','type':'int'}");

  private final SchemaRegistryStandIn registry = new SchemaRegistryStandIn();
  private final List<String> warnings = new ArrayList<>();

  @AfterEach
  void stopRegistry() {
    registry.close();
  }

  private static AvroMessages messages(String url, boolean register) {
    return new AvroMessages(new SchemaRegistry(RegistryAddress.parseAll(url)), register);
  }

  private AvroMessages messages() {
    return messages(registry.url(), true);
  }

  private MessageDecoder decoder(AvroMessages messages, String columns) {
    return SerializationUtils.clone(messages.format(List.of("t")))
        .decoder(Selection.all(StructType.fromDDL(columns)), warnings::add);
  }

  private static String decode(MessageDecoder decoder, byte[] message) throws IOException {
    RecordedRow row = new RecordedRow(0);
    try {
      decoder.decode(message, row);
      return row.toString();
    } catch (BadMessageException e) {
      return "bad: " + e.reason();
    }
  }

  private static byte[] framed(int id, int... body) {
    ByteBuffer message = ByteBuffer.allocate(5 + body.length).put((byte) 0).putInt(id);
    IntStream.of(body).forEach(next -> message.put((byte) next));
    return message.array();
  }

  private static byte[] copy(Bytes bytes) {
    return Arrays.copyOfRange(bytes.array(), bytes.offset(), bytes.offset() + bytes.length());
  }

  private static byte[] value(AvroMessages messages, String columns, Object... values)
      throws Exception {
    StructType type = StructType.fromDDL(columns);
    return copy(
        messages.valueEncoder("t", Selection.all(type)).encode(ListedRows.one(type, values)));
  }

  @Test
  void decodesEachRecordByItsOwnSchemaAndAsksOnce() throws Exception {
    AvroMessages messages = messages();
    byte[] older = value(messages, "id INT", 1);
    byte[] newer = value(messages, "n INT, id BIGINT", 5, 2L);
    assertThat(older).isEqualTo(framed(1, 2, 2));
    for (int task = 0; task < 2; task++) {
      MessageDecoder decoder = decoder(messages, "id BIGINT, n INT");
      assertThat(decode(decoder, newer) + decode(decoder, older)).isEqualTo("[2, 5][1]");
      assertThat(value(SerializationUtils.clone(messages), "id INT", 1)).isEqualTo(older);
    }
    assertThat(registry.requests())
        .containsExactly(
            "POST /subjects/t-value/versions",
            "POST /subjects/t-value/versions",
            "GET /schemas/ids/2",
            "GET /schemas/ids/1");
    assertThat(warnings)
        .containsOnly("Avro schema 1 has no field 'n', so that column is null there");
  }

  @Test
  void aKeyStaysTheSameWhenAValueColumnIsAdded() throws Exception {
    StructType older = StructType.fromDDL("id INT");
    StructType newer = StructType.fromDDL("added STRING, id INT");
    byte[] before =
        copy(messages().keyEncoder("t", Selection.all(older)).encode(ListedRows.one(older, 7)));
    value(messages(), "added STRING, id INT", "a", 7);
    assertThat(
            copy(
                messages()
                    .keyEncoder("t", Selection.of(newer, List.of("id")))
                    .encode(ListedRows.one(newer, "a", 7))))
        .isEqualTo(before);
    assertThat(registry.versions("t-key")).hasSize(1);
  }

  @Test
  void refusesAnIncompatibleSchemaWithTheRegistrysReason() throws Exception {
    value(messages(), "id INT", 1);
    assertThatThrownBy(() -> value(messages(), "id STRING", "1"))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("incompatible with subject 't-value'", "writer type: INT");
  }

  @Test
  void looksUpWhatItMayNotRegister() throws Exception {
    byte[] registered = value(messages(), "id INT", 1);
    assertThat(value(messages(registry.url(), false), "id INT", 1)).isEqualTo(registered);
    assertThatThrownBy(() -> value(messages(registry.url(), false), "id BIGINT", 1L))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("schema.registry.register is false");
    registry.setReadOnly(true);
    assertThat(value(messages(), "id INT", 1)).isEqualTo(registered);
    assertThatThrownBy(() -> value(messages(), "id BIGINT", 1L))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("does not allow registering");
    assertThat(registry.versions("t-value")).hasSize(1);
  }

  @Test
  void aRegistryThatIsDownOrDeniesTheLoginIsAnOutage() throws Exception {
    byte[] message = framed(registry.register("t-value", ID), 2);
    MessageDecoder decoder = decoder(messages(), "id INT");
    registry.setDown(true);
    assertThatThrownBy(() -> decode(decoder, message)).isInstanceOf(OutageException.class);
    registry.setDown(false);
    assertThat(decode(decoder, message)).isEqualTo("[1]");

    registry.requireLogin("ann", "a/b+c@d,e");
    String right = registry.url().replace("//", "//ann:a/b+c%40d,e@");
    assertThat(decode(decoder(messages(right, true), "id INT"), message)).isEqualTo("[1]");
    assertThatThrownBy(
            () -> decode(decoder(messages(right.replace("a/b", "wrong"), true), "id INT"), message))
        .isInstanceOf(OutageException.class)
        .hasMessageContaining("denied access")
        .hasMessageNotContaining("wrong");
  }

  @Test
  void triesTheNextServer() throws Exception {
    try (SchemaRegistryStandIn down = new SchemaRegistryStandIn()) {
      down.setDown(true);
      assertThat(value(messages(down.url() + ", " + registry.url() + "/", true), "id INT", 1))
          .isEqualTo(framed(1, 2, 2));
    }
  }

  @Test
  void aWrongRegistryMakesNoBadRecords() {
    assertThatThrownBy(() -> decode(decoder(messages(), "id INT"), framed(9, 2)))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("has no schema 9, nor a subject");
    assertThatThrownBy(
            () -> decode(decoder(messages(registry.url() + "/api", true), "id INT"), framed(9, 2)))
        .isInstanceOf(OutageException.class)
        .hasMessageContaining("no answer that a schema registry would");
    registry.register("t-value", ID);
    MessageDecoder decoder = decoder(messages(), "id INT");
    assertThatThrownBy(
            () -> {
              for (int i = 0; i <= 100; i++) {
                decode(decoder, framed(9, 2));
              }
            })
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("nor those of 100 records");
  }

  @Test
  void followsNoRedirect() throws Exception {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.getResponseHeaders().set("Location", registry.url());
          exchange.sendResponseHeaders(307, -1);
          exchange.close();
        });
    server.start();
    try {
      AvroMessages messages =
          messages("http://ann:secret@localhost:" + server.getAddress().getPort(), true);
      assertThatThrownBy(() -> value(messages, "id INT", 1)).hasMessageContaining("redirect");
      assertThat(registry.requests()).isEmpty();
    } finally {
      server.stop(0);
    }
  }

  @Test
  void aStrayRecordIsBadAndTheNextIsRead() throws IOException {
    int id = registry.register("t-value", ID);
    int protobuf = registry.register("p-value", "PROTOBUF", "message A {}", List.of());
    int broken = registry.register("b-value", "AVRO", "{\"type\":\"what\"}", List.of());
    MessageDecoder decoder = decoder(messages(), "id INT");
    assertThat(decode(decoder, framed(99, 2))).contains("bad: ", "has no schema 99");
    assertThat(decode(decoder, "{\"id\":1}".getBytes(UTF_8)))
        .contains("does not start with a schema id");
    assertThat(decode(decoder, new byte[0])).contains("does not start with a schema id");
    assertThat(decode(decoder, framed(id, 2, 0))).contains("1 bytes are left over");
    assertThat(decode(decoder, framed(protobuf, 2))).contains("PROTOBUF, not Avro");
    assertThat(decode(decoder, framed(broken, 2))).contains("schema is not valid");
    assertThat(decode(decoder, framed(id, 2))).isEqualTo("[1]");
  }

  @Test
  void readsReferencesGuidsAndPlainTypes() throws IOException {
    registry.register("inner", ID);
    int outer =
        registry.register(
            "t-value",
            "AVRO",
            "{\"type\":\"record\",\"name\":\"O\",\"fields\":[{\"name\":\"s\",\"type\":\"R\"}]}",
            List.of("inner"));
    assertThat(decode(decoder(messages(), "s STRUCT<id: INT>"), framed(outer, 6)))
        .isEqualTo("[[3]]");

    UUID guid = SchemaRegistryStandIn.guid(1);
    byte[] byGuid =
        ByteBuffer.allocate(18)
            .put((byte) 1)
            .putLong(guid.getMostSignificantBits())
            .putLong(guid.getLeastSignificantBits())
            .put((byte) 6)
            .array();
    assertThat(decode(decoder(messages(), "id INT"), byGuid)).isEqualTo("[3]");

    int number = registry.register("t-key", Schema.create(Schema.Type.LONG));
    int raw = registry.register("r-key", Schema.create(Schema.Type.BYTES));
    assertThat(decode(decoder(messages(), "k BIGINT"), framed(number, 6))).isEqualTo("[3]");
    assertThat(decode(decoder(messages(), "k BINARY"), framed(raw, 6, 7))).isEqualTo("[[6, 7]]");
    assertThat(decode(decoder(messages(), "a INT, b INT"), framed(number, 6)))
        .contains("has no fields");
  }
}
