package dev.outfall.connector.kafka.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.KeptRecord;
import dev.outfall.formats.message.BadMessageException;
import dev.outfall.formats.message.MessageText;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link KeptRecord}'s context that restores a broker's record to the byte, so that
 * any format can decode it. Bytes are in Base64.
 *
 * @param timestampType {@code CreateTime}, {@code LogAppendTime} or {@code NoTimestampType}
 * @param value what the dead letter's text is
 */
record KeptMessage(
    String topic,
    int partition,
    long offset,
    long timestamp,
    String timestampType,
    @Nullable String key,
    List<KeptHeader> headers,
    Spelling value) {
  private static final String FORMAT = "kafka";

  record KeptHeader(String key, @Nullable String value) {}

  enum Spelling {
    TEXT,
    BASE64,
    TOMBSTONE
  }

  /** Describes a bad record. */
  static BadRowException reject(
      ConsumerRecord<byte[], byte[]> record, BadMessageException problem) {
    byte[] value = record.value();
    Spelling spelling =
        value == null
            ? Spelling.TOMBSTONE
            : MessageText.decode(value, UTF_8) == null ? Spelling.BASE64 : Spelling.TEXT;
    return KeptRecord.keep(
        BadRowException.beyondMending(
            problem.reason()
                + (spelling == Spelling.BASE64 ? " (a dead letter holds it as Base64)" : ""),
            value == null ? "" : MessageText.raw(value),
            "topic "
                + record.topic()
                + ", partition "
                + record.partition()
                + ", offset "
                + record.offset(),
            problem.hint().orElse(null)),
        FORMAT,
        new KeptMessage(
            record.topic(),
            record.partition(),
            record.offset(),
            record.timestamp(),
            record.timestampType().name,
            encode(record.key()),
            Stream.of(record.headers().toArray())
                .map(header -> new KeptHeader(header.key(), encode(header.value())))
                .toList(),
            spelling));
  }

  static ConsumerRecord<byte[], byte[]> restore(KeptRecord kept) throws BadRowException {
    kept.requireFormat(FORMAT);
    return kept.part(KeptMessage.class).withText(kept.text());
  }

  private ConsumerRecord<byte[], byte[]> withText(String text) {
    RecordHeaders all = new RecordHeaders();
    headers.forEach(header -> all.add(header.key(), decode(header.value())));
    byte[] bytes =
        switch (value) {
          case TEXT -> text.getBytes(UTF_8);
          case BASE64 -> decode(text);
          case TOMBSTONE -> null;
        };
    return new ConsumerRecord<>(
        topic,
        partition,
        offset,
        timestamp,
        TimestampType.forName(timestampType),
        ConsumerRecord.NULL_SIZE,
        ConsumerRecord.NULL_SIZE,
        decode(key),
        bytes,
        all,
        Optional.empty());
  }

  private static @Nullable String encode(byte @Nullable [] bytes) {
    return bytes == null ? null : Base64.getEncoder().encodeToString(bytes);
  }

  private static byte @Nullable [] decode(@Nullable String text) {
    return text == null ? null : Base64.getDecoder().decode(text);
  }
}
