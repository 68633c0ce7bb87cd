package dev.outfall.connector.kafka.source;

import dev.outfall.api.option.Option;
import dev.outfall.api.option.ValueType;
import dev.outfall.formats.avro.AvroOptions;
import dev.outfall.formats.decode.DebeziumOptions;
import dev.outfall.formats.decode.FormatOptions;
import java.util.List;
import java.util.stream.Stream;

/** The options of every source that speaks Kafka's protocol. This class loads no client library. */
public final class ReadOptions {
  enum ValueFormat {
    JSON,
    CSV,
    AVRO,
    TEXT,
    BYTES
  }

  enum OnTombstone {
    REJECT,
    SKIP,
    KEEP
  }

  static final Option<ValueFormat> FORMAT =
      Option.of(
          "format",
          ValueType.oneOf(List.of(ValueFormat.values())),
          "How a record's value fills the declared columns; `json` unless set. A source that"
              + " declares none has Spark's Kafka columns.");

  static final Option<String> START_AT =
      Option.of(
              "start_at",
              ValueType.TEXT,
              "Where a new sink starts: `earliest`, `latest`, a time such as"
                  + " `'2024-03-31T08:00:00Z'`, or offsets such as"
                  + " `'{\"orders\":{\"0\":23,\"1\":-1}}'`.")
          .alias("startingOffsets", "scan.startup.mode")
          .orElse("earliest");

  static final Option<Long> MAX_ROWS =
      Option.of(
              "max_rows_per_batch",
              ValueType.wholeNumberFrom(1),
              "The most records in one batch, shared between the partitions by their lag.")
          .alias("maxOffsetsPerTrigger")
          .orElse("1000000");

  static final Option<Boolean> INCLUDE_HEADERS =
      Option.of(
              "include_headers",
              ValueType.BOOLEAN,
              "Whether a source that declares no columns has the column `headers`.")
          .alias("includeHeaders")
          .orElse("false");

  static final Option<OnTombstone> ON_TOMBSTONE =
      Option.of(
          "on_tombstone",
          ValueType.oneOf(List.of(OnTombstone.values())),
          "Whether a record with no value is a bad row, is left out, or is a row whose value"
              + " columns are null. Unless set, it is kept where text or bytes are read with the"
              + " key, and rejected otherwise.");

  /** What a connector lists besides the options that say where it connects. */
  public static final List<Option<?>> ALL =
      Stream.<List<Option<?>>>of(
              List.of(FORMAT, START_AT, MAX_ROWS, INCLUDE_HEADERS, ON_TOMBSTONE),
              FormatOptions.ALL,
              AvroOptions.OF_SOURCE,
              DebeziumOptions.ALL)
          .flatMap(List::stream)
          .toList();

  private ReadOptions() {}
}
