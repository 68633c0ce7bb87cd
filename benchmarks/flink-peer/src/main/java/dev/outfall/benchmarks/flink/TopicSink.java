package dev.outfall.benchmarks.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.KafkaSinkBuilder;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.JsonFormatOptions;
import org.apache.flink.formats.json.JsonRowDataSerializationSchema;
import org.apache.flink.table.data.RowData;

/** Flink's Kafka sink, writing keyed JSON. */
final class TopicSink {
  private TopicSink() {}

  static KafkaSink<RowData> of(boolean exactlyOnce, String[] producerSettings) {
    String topic = System.getProperty("topic");
    KafkaSinkBuilder<RowData> sink =
        KafkaSink.<RowData>builder()
            .setBootstrapServers(System.getProperty("brokers"))
            .setDeliveryGuarantee(
                exactlyOnce ? DeliveryGuarantee.EXACTLY_ONCE : DeliveryGuarantee.AT_LEAST_ONCE)
            .setRecordSerializer(
                KafkaRecordSerializationSchema.<RowData>builder()
                    .setTopic(topic)
                    .setKeySerializationSchema(
                        (RowData row) -> ("{\"id\":" + row.getLong(0) + "}").getBytes(UTF_8))
                    .setValueSerializationSchema(
                        new JsonRowDataSerializationSchema(
                            Orders.TYPE,
                            TimestampFormat.ISO_8601,
                            JsonFormatOptions.MapNullKeyMode.FAIL,
                            "null",
                            true,
                            false))
                    .build());
    if (exactlyOnce) {
      // Flink's default timeout of an hour is more than a broker allows.
      sink.setTransactionalIdPrefix(topic)
          .setTransactionNamingStrategy(TransactionNamingStrategy.POOLING)
          .setProperty("transaction.timeout.ms", "600000");
    }
    for (String setting : producerSettings) {
      String[] parts = setting.split("=", 2);
      sink.setProperty(parts[0], parts[1]);
    }
    return sink.build();
  }
}
