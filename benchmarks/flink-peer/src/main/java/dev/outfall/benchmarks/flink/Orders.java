package dev.outfall.benchmarks.flink;

import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.JsonParserRowDataDeserializationSchema;
import org.apache.flink.formats.parquet.ParquetColumnarRowInputFormat;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.hadoop.conf.Configuration;

/** Reads the input with the formats that Flink's SQL uses. */
final class Orders {
  static final RowType TYPE =
      (RowType)
          LogicalTypeParser.parse(
              "ROW<"
                  + System.getProperty("columns")
                      .replace("TIMESTAMP", "TIMESTAMP(6) WITH LOCAL TIME ZONE")
                  + ">",
              Orders.class.getClassLoader());

  private Orders() {}

  static DataStream<RowData> fromParquet(StreamExecutionEnvironment flink) {
    ParquetColumnarRowInputFormat<FileSourceSplit> format =
        new ParquetColumnarRowInputFormat<>(
            new Configuration(), TYPE, InternalTypeInfo.of(TYPE), 2048, true, true);
    return flink.fromSource(
        FileSource.forBulkFileFormat(
                format, new org.apache.flink.core.fs.Path(System.getProperty("input")))
            .build(),
        WatermarkStrategy.noWatermarks(),
        "files");
  }

  static DataStream<RowData> fromTopic(StreamExecutionEnvironment flink, boolean endless) {
    KafkaSourceBuilder<RowData> source =
        KafkaSource.<RowData>builder()
            .setBootstrapServers(System.getProperty("brokers"))
            .setTopics(System.getProperty("input"))
            .setStartingOffsets(OffsetsInitializer.earliest())
            .setProperty("max.poll.records", "10000")
            .setProperty("max.partition.fetch.bytes", String.valueOf(8 << 20))
            .setProperty("receive.buffer.bytes", "-1")
            .setValueOnlyDeserializer(
                new JsonParserRowDataDeserializationSchema(
                    TYPE, InternalTypeInfo.of(TYPE), false, false, TimestampFormat.ISO_8601));
    if (!endless) {
      source.setBounded(OffsetsInitializer.latest());
    }
    return flink.fromSource(source.build(), WatermarkStrategy.noWatermarks(), "topic");
  }
}
