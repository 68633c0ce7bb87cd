package dev.outfall.connector.kafka.source;

import dev.outfall.api.sink.Mode;
import dev.outfall.api.source.SourceContext;
import dev.outfall.connector.kafka.source.ReadOptions.OnTombstone;
import dev.outfall.connector.kafka.source.ReadOptions.ValueFormat;
import dev.outfall.formats.avro.AvroMessages;
import dev.outfall.formats.avro.AvroOptions;
import dev.outfall.formats.decode.DebeziumOptions;
import dev.outfall.formats.decode.FormatOptions;
import dev.outfall.formats.message.MessageFormat;
import dev.outfall.formats.message.MessageFormats;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Checks a source's columns against its format, and decides how records fill them. */
final class LayoutPlanner {
  private static final String SPARK_COLUMNS =
      "key BINARY, value BINARY, topic STRING, partition INT, offset BIGINT, timestamp TIMESTAMP,"
          + " timestampType INT";
  private static final String SPARK_HEADERS = ", headers ARRAY<STRUCT<key: STRING, value: BINARY>>";

  private final SourceContext context;
  private final List<String> topics;
  private final boolean declared;
  private final boolean wantsHeaders;
  private final ValueFormat format;
  private final StructType columns;

  LayoutPlanner(SourceContext context, List<String> topics) {
    this.context = context;
    this.topics = topics;
    this.declared = context.declaredColumns().isPresent();
    this.wantsHeaders = context.options().get(ReadOptions.INCLUDE_HEADERS);
    this.format =
        context
            .options()
            .find(ReadOptions.FORMAT)
            .orElse(declared ? ValueFormat.JSON : ValueFormat.BYTES);
    this.columns =
        context
            .declaredColumns()
            .orElseGet(
                () -> StructType.fromDDL(SPARK_COLUMNS + (wantsHeaders ? SPARK_HEADERS : "")));
  }

  StructType columns() {
    return columns;
  }

  /** Returns the rules, and reports what is wrong. */
  RowLayout.Rules rules() {
    if (!declared && format != ValueFormat.BYTES) {
      context.refuse(
          ReadOptions.FORMAT,
          "format '" + formatName() + "' needs declared columns",
          "declare them after the source's name, as in (id BIGINT, name STRING), or leave the"
              + " format out to get each record's key and value as bytes");
      return new RowLayout.Rules(MessageFormats.bytes(), true, OnTombstone.KEEP, false);
    }
    boolean whole = format == ValueFormat.TEXT || format == ValueFormat.BYTES;
    boolean bareNames =
        whole && Stream.of(columns.fieldNames()).anyMatch("value"::equalsIgnoreCase);
    Set<RecordPart> parts = EnumSet.noneOf(RecordPart.class);
    List<StructField> payload = new ArrayList<>();
    for (StructField column : columns.fields()) {
      RecordPart.named(column.name(), bareNames)
          .ifPresentOrElse(part -> parts.add(checked(part, column)), () -> payload.add(column));
    }
    if (whole) {
      checkWhole(payload);
    }
    if (wantsHeaders && !parts.contains(RecordPart.HEADERS)) {
      context.refuse(
          ReadOptions.INCLUDE_HEADERS,
          "'" + ReadOptions.INCLUDE_HEADERS + "' adds no column to declared ones",
          "declare the column _headers as " + RecordPart.HEADERS.types());
    }
    if (context.mode() == Mode.DEBEZIUM) {
      return changeEventRules();
    }
    DebeziumOptions.refuseAll(context);
    // Elsewhere a tombstone would pass for a record whose fields are all null.
    boolean showsTombstones = payload.isEmpty() || (whole && parts.contains(RecordPart.KEY));
    return new RowLayout.Rules(
        messageFormat(),
        bareNames,
        context
            .options()
            .find(ReadOptions.ON_TOMBSTONE)
            .orElse(showsTombstones ? OnTombstone.KEEP : OnTombstone.REJECT),
        false);
  }

  private RowLayout.Rules changeEventRules() {
    if (format == ValueFormat.JSON) {
      AvroOptions.refuseAll(context);
    } else {
      context.refuse(
          ReadOptions.FORMAT,
          "change events are read from JSON, not from format '" + formatName() + "'",
          "leave the format out, and set the connector's value.converter to"
              + " org.apache.kafka.connect.json.JsonConverter");
    }
    if (context.options().find(ReadOptions.ON_TOMBSTONE).orElse(OnTombstone.SKIP)
        != OnTombstone.SKIP) {
      context.refuse(
          ReadOptions.ON_TOMBSTONE,
          "among change events a tombstone only repeats a delete, and is always skipped",
          "remove on_tombstone");
    }
    return new RowLayout.Rules(MessageFormats.changeEvents(context), false, OnTombstone.SKIP, true);
  }

  private RecordPart checked(RecordPart part, StructField column) {
    if (!part.fits(column.dataType())) {
      context.refuseColumn(
          column.name(),
          "it is filled from the record itself, and cannot be " + column.dataType().sql(),
          "declare it as " + part.types());
    }
    return part;
  }

  private void checkWhole(List<StructField> payload) {
    if (payload.size() > 1) {
      context.refuse(
          ReadOptions.FORMAT,
          "format '"
              + formatName()
              + "' fills one column, not "
              + payload.stream().map(StructField::name).toList(),
          "declare one besides _key, _headers, _topic, _partition, _offset and _timestamp, or use"
              + " format 'csv' or 'json'");
    } else if (format == ValueFormat.BYTES
        && !payload.stream().map(StructField::dataType).allMatch(RecordPart::holdsBytes)) {
      context.refuseColumn(
          payload.get(0).name(),
          "format 'bytes' cannot fill " + payload.get(0).dataType().sql(),
          "declare it as BINARY, or use format 'text'");
    }
  }

  private MessageFormat messageFormat() {
    if (format != ValueFormat.AVRO) {
      AvroOptions.refuseAll(context);
    }
    return switch (format) {
      case JSON -> MessageFormats.json(context);
      case CSV -> MessageFormats.csv(context);
      case TEXT -> MessageFormats.text(context);
      case BYTES -> MessageFormats.bytes(context);
      case AVRO -> {
        FormatOptions.refuseOthers(context, "avro", List.of());
        yield AvroMessages.of(context).format(topics);
      }
    };
  }

  private String formatName() {
    return format.name().toLowerCase(Locale.ROOT);
  }
}
