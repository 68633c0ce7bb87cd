package dev.outfall.connector.kafka.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.row.Values;
import dev.outfall.formats.encode.UnencodableException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.utils.Utils;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Turns rows into the records of one topic, on one thread. */
final class RecordEncoder {
  private final Layout layout;
  private final String topic;
  private final Encoding.Part key;
  private final Encoding.Part value;
  private final List<Header> constants = new ArrayList<>();

  RecordEncoder(Layout layout, String topic) throws IOException {
    this.layout = layout;
    this.topic = topic;
    this.key = layout.hasKey() ? layout.encoding().key(topic, layout.key()) : row -> null;
    this.value = layout.encoding().value(topic, layout.value());
    layout
        .constantHeaders()
        .forEach((name, text) -> constants.add(new RecordHeader(name, text.getBytes(UTF_8))));
  }

  /**
   * Encodes a row.
   *
   * @param id the row's id, if the record is to carry it
   * @param partitions how many to spread records with an id and no key over; 0 leaves that to the
   *     client
   */
  ProducerRecord<byte[], byte[]> encode(Values row, @Nullable String id, int partitions)
      throws UnencodableException {
    List<Header> headers = new ArrayList<>();
    if (layout.headers() != null) {
      layout.headers().encode(row, headers);
    }
    headers.addAll(constants);
    byte[] keyBytes = key.of(row);
    Integer partition = null;
    if (id != null) {
      byte[] idBytes = id.getBytes(UTF_8);
      headers.removeIf(header -> header.key().equals(Layout.ID_HEADER));
      headers.add(new RecordHeader(Layout.ID_HEADER, idBytes));
      if (keyBytes == null && partitions > 0) {
        // A repeat then goes where the first copy went, so one partition's reader can see both.
        partition = Utils.toPositive(Utils.murmur2(idBytes)) % partitions;
      }
    }
    return new ProducerRecord<>(topic, partition, keyBytes, value.of(row), headers);
  }

  /** Names the column that takes the most room, to begin a reason for refusing a row. */
  String blameSize(Values row) {
    StructField[] fields = layout.value().row().fields();
    return IntStream.range(0, fields.length)
        .filter(i -> !row.isNull(i) && HeaderColumn.isBytes(fields[i].dataType()))
        .boxed()
        .max(Comparator.comparing(i -> row.getBytes(i).length()))
        .map(i -> "; column '" + fields[i].name() + "' has " + row.getBytes(i).length())
        .orElse("");
  }
}
