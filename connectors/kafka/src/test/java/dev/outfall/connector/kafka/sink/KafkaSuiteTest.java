package dev.outfall.connector.kafka.sink;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.api.sink.Mode;
import dev.outfall.testkit.SinkFixture;
import dev.outfall.testkit.SinkSuite;
import dev.outfall.testkit.TestPipeline;
import dev.outfall.testkit.server.KafkaServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

class KafkaSuiteTest extends SinkSuite {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  @Override
  protected SinkFixture newDestination(TestPipeline pipeline) throws Exception {
    TestTopic topic = new TestTopic();
    return new SinkFixture() {
      @Override
      public Map<String, String> options() {
        return Map.of(
            "connector",
            "kafka",
            "brokers",
            topic.server.saslBrokers(),
            "topic",
            topic.name,
            "kafka.security.protocol",
            "SASL_PLAINTEXT",
            "kafka.sasl.username",
            KafkaServer.USER,
            "kafka.sasl.password",
            topic.server.password());
      }

      @Override
      public Map<String, String> otherTarget() {
        return Map.of("topic", topic.name + "-other");
      }

      @Override
      public AutoCloseable makeReadOnly() throws Exception {
        AutoCloseable rows = topic.allowOnlyReading();
        AutoCloseable receipts = new TestTopic("outfall-receipts-suite").allowOnlyReading();
        return () -> {
          rows.close();
          receipts.close();
        };
      }

      @Override
      public List<Map<String, Object>> rows() throws Exception {
        return parse(topic.read("%s"));
      }

      @Override
      public List<Map<String, Object>> currentRows(Mode mode) throws Exception {
        Map<String, String> latest = new LinkedHashMap<>();
        for (String record : topic.read("%k\t%s")) {
          String[] parts = record.split("\t", 2);
          latest.compute(parts[0], (key, old) -> parts[1].equals("NULL") ? null : parts[1]);
        }
        return mode != Mode.UPSERT ? rows() : parse(latest.values());
      }

      /** A record cannot be changed, so the topic is made again. */
      @Override
      public void tamper() throws Exception {
        List<String> records = topic.read("%s");
        topic.delete();
        topic.create(1, Map.of());
        topic
            .server
            .kcat()
            .produce(
                topic.name,
                records.stream().map(record -> record.replace("row 1", "changed")).toList());
      }

      /** The receipts stay behind, and must not pass for the new topic's. */
      @Override
      public void erase() throws Exception {
        topic.delete();
        topic.create(1, Map.of());
      }

      @Override
      public Optional<String> unacceptableText() {
        return Optional.of("repeat('x', 2000000)");
      }
    };
  }

  private static List<Map<String, Object>> parse(Collection<String> values) throws IOException {
    List<Map<String, Object>> rows = new ArrayList<>();
    for (String value : values) {
      rows.add(JSON.readerForMapOf(Object.class).readValue(value));
    }
    return rows;
  }
}
