package dev.outfall.connector.kafka.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.KeptRecord;
import dev.outfall.api.source.Rereading;
import dev.outfall.connector.kafka.source.ReadOptions.OnTombstone;
import dev.outfall.formats.decode.Limits;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.message.BadMessageException;
import dev.outfall.formats.message.MessageDecoder;
import dev.outfall.formats.message.MessageText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Turns records into rows, on one thread. */
final class RecordRows {
  private interface Filler {
    /** Sets a column, or returns false if the record has no value for it. */
    boolean fill(ConsumerRecord<byte[], byte[]> record, RowBuilder row) throws BadMessageException;
  }

  private static final long LAST_MILLISECOND = Long.MAX_VALUE / 1000;

  private final MessageDecoder decoder;
  private final OnTombstone onTombstone;
  private final List<StructField> requiredPayload;
  private final List<StructField> partColumns = new ArrayList<>();
  private final List<Filler> fillers = new ArrayList<>();

  RecordRows(RowLayout layout, Consumer<String> warnings) {
    Selection payload = layout.payload();
    this.decoder =
        payload.positions().isEmpty()
            ? (message, row) -> {}
            : layout.rules().format().decoder(payload, warnings);
    this.onTombstone = layout.rules().onTombstone();
    this.requiredPayload =
        Stream.of(payload.columns().fields()).filter(column -> !column.nullable()).toList();
    for (int index : payload.rest().indexes()) {
      StructField column = layout.columns().apply(index);
      partColumns.add(column);
      fillers.add(filler(layout.part(index).orElseThrow(), column, index));
    }
  }

  /** Fills a row, or returns false with the row untouched if the record is to be left out. */
  boolean fill(ConsumerRecord<byte[], byte[]> record, RowBuilder row)
      throws BadRowException, IOException {
    try {
      if (record.value() != null) {
        if (record.value().length > Limits.RECORD_BYTES) {
          throw new BadMessageException("the record is longer than the limit of 16 MB", null);
        }
        if (!decoder.decodeUnlessTombstone(record.value(), row)) {
          return false;
        }
      } else if (onTombstone == OnTombstone.SKIP) {
        return false;
      } else if (onTombstone == OnTombstone.REJECT) {
        throw tombstone(record.key());
      } else if (!requiredPayload.isEmpty()) {
        throw missing(requiredPayload.get(0));
      }
      for (int i = 0; i < fillers.size(); i++) {
        if (!fillers.get(i).fill(record, row) && !partColumns.get(i).nullable()) {
          throw missing(partColumns.get(i));
        }
      }
      return true;
    } catch (BadMessageException e) {
      throw KeptMessage.reject(record, e);
    }
  }

  /** Returns what decodes the records that any layout has rejected. */
  static Rereading.Rereader rereader(RowLayout layout, Consumer<String> warnings) {
    RecordRows rows = new RecordRows(layout, warnings);
    rows.decoder.expectBadMessages();
    return KeptRecord.rereader((kept, row) -> rows.fill(KeptMessage.restore(kept), row));
  }

  void finish() {
    decoder.finish();
  }

  private static Filler filler(RecordPart part, StructField column, int index) {
    return switch (part) {
      case KEY -> (record, row) -> setBytes(row, index, record.key(), column.dataType(), column);
      case HEADERS -> headers(column, index);
      case TOPIC ->
          (record, row) -> {
            row.setString(index, record.topic());
            return true;
          };
      case PARTITION -> number(index, ConsumerRecord::partition);
      case OFFSET -> number(index, ConsumerRecord::offset);
      case TIMESTAMP_TYPE -> number(index, record -> record.timestampType().id);
      case TIMESTAMP -> (record, row) -> setTime(row, index, record.timestamp(), column);
    };
  }

  private static Filler number(int index, ToLongFunction<ConsumerRecord<byte[], byte[]>> part) {
    return (record, row) -> {
      row.setLong(index, part.applyAsLong(record));
      return true;
    };
  }

  private static boolean setTime(RowBuilder row, int index, long millis, StructField column)
      throws BadMessageException {
    if (millis == ConsumerRecord.NO_TIMESTAMP) {
      return false;
    }
    if (millis > LAST_MILLISECOND || millis < -LAST_MILLISECOND) {
      throw bad(
          column, millis + " ms is past the range of a TIMESTAMP", "declare columns without it");
    }
    row.setLong(index, millis * 1000);
    return true;
  }

  private static Filler headers(StructField column, int index) {
    DataType valueType = RecordPart.headerValueType(column.dataType()).orElseThrow();
    boolean isMap = column.dataType() instanceof MapType;
    return (record, row) -> {
      Header[] headers = record.headers().toArray();
      if (headers.length == 0) {
        return false;
      }
      RowBuilder all = isMap ? row.setMap(index) : row.setArray(index);
      int count = 0;
      for (Header header : isMap ? lastOfEachName(headers) : Arrays.asList(headers)) {
        RowBuilder entry = isMap ? all : all.setStruct(count);
        int at = isMap ? 2 * count : 0;
        entry.setString(at, header.key());
        setBytes(entry, at + 1, header.value(), valueType, column);
        count++;
      }
      return true;
    };
  }

  private static Collection<Header> lastOfEachName(Header[] headers) {
    Map<String, Header> byName = new LinkedHashMap<>();
    for (Header header : headers) {
      byName.put(header.key(), header);
    }
    return byName.values();
  }

  private static boolean setBytes(
      RowBuilder row, int index, byte @Nullable [] bytes, DataType type, StructField column)
      throws BadMessageException {
    if (bytes == null) {
      return false;
    }
    if (type instanceof StringType && MessageText.decode(bytes, UTF_8) == null) {
      throw bad(column, "the bytes are not UTF-8 text", "declare BINARY in place of STRING");
    }
    row.setBytes(index, bytes);
    return true;
  }

  private static BadMessageException tombstone(byte @Nullable [] key) {
    return new BadMessageException(
        "the record is a tombstone: it has no value"
            + (key == null ? "" : " for the key '" + MessageText.raw(key) + "'"),
        "set on_tombstone = 'skip', or 'keep' to get a row whose value columns are null");
  }

  private static BadMessageException missing(StructField column) {
    return bad(column, "no value, but it is declared NOT NULL", "drop NOT NULL");
  }

  private static BadMessageException bad(StructField column, String problem, String hint) {
    return new BadMessageException("column '" + column.name() + "': " + problem, hint);
  }
}
