package dev.outfall.connector.kafka.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.InvalidPipelineException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.option.Option;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.sink.SinkContext;
import dev.outfall.engine.Engine;
import dev.outfall.testkit.TestPipeline;
import dev.outfall.testkit.server.KafkaServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterTest {
  @TempDir Path folder;
  private final Probe probe = new Probe();

  /** A sink that only shows the cluster which its options describe. */
  private static final class Probe implements SinkConnector {
    Cluster cluster;

    @Override
    public String name() {
      return "probe";
    }

    @Override
    public String summary() {
      return "";
    }

    @Override
    public List<Option<?>> options() {
      return List.of(KafkaOptions.BROKERS, KafkaOptions.CLIENT);
    }

    @Override
    public Map<Mode, Guarantee> modes() {
      return Map.of(Mode.APPEND, Guarantee.EXACTLY_ONCE);
    }

    @Override
    public Sink create(SinkContext context) {
      cluster = Cluster.of(context);
      throw new RefusedException("probed", null);
    }
  }

  private TestPipeline pipeline(String brokers, String options) {
    return new TestPipeline(folder)
        .with(probe)
        .sql(
            """
            CREATE SOURCE n WITH (connector = 'numbers', rows = 1);
            CREATE SINK s FROM n WITH (connector = 'probe', brokers = '%s', %s)
            """
                .formatted(brokers, options));
  }

  private Cluster cluster(String brokers, String options) throws IOException {
    assertThat(pipeline(brokers, options).problems())
        .extracting(Diagnostic::message)
        .containsExactly("sink 's': probed");
    return probe.cluster;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          kafka.transactional.id = 'x' | 'transactional.id' cannot be set
          kafka.group.id = 'readers'                          | no consumer group is joined
          kafka.acks = '1' | 'acks' can only be 'all'
          properties.isolation.level = 'read_uncommitted' | can only be 'read_committed'
          kafka.lingr.ms = '5' | did you mean 'linger.ms'?
          kafka.colour = 'red' | has no setting 'colour'
          kafka.linger.ms = 'soon' | Invalid value soon for configuration linger.ms
          kafka.sasl.username = 'a' | needs both
          kafka.sasl.username = 'a', kafka.sasl.password = 'b' | the login would not be used
          kafka.sasl.jaas.config = 'M required password=a b' | is not the JAAS text
          """)
  void refusesASettingThatIsWrongOrWouldBreakAGuarantee(String options, String problem)
      throws IOException {
    assertThat(pipeline("localhost:9092", options).problems().toString()).contains(problem);
  }

  @Test
  void passesOnThePlugInsOwnSettingsAndFindsStoresFromThePipeline() throws IOException {
    Cluster cluster =
        cluster(
            "localhost:9092",
            "kafka.acks = '-1', kafka.interceptor.classes = 'a.B', kafka.awsRegion = 'north',"
                + " kafka.ssl.truststore.location = 'tls/trust.p12'");

    assertThat(cluster.setting("awsRegion")).hasValue("north");
    assertThat(cluster.setting("ssl.truststore.location"))
        .hasValue(folder.resolve("tls/trust.p12").toString());
  }

  @Test
  void quotesAnyPasswordForJaas() throws IOException {
    String password = "a\"; \\n \n\r // é€ /* '";
    Cluster cluster =
        cluster(
            "localhost:9092",
            TestPipeline.options(
                Map.of(
                    "kafka.security.protocol", "SASL_SSL",
                    "properties.sasl.username", "$ann",
                    "properties.sasl.password", password)));

    Password jaas = new Password(cluster.setting("sasl.jaas.config").orElseThrow());
    Map<String, ?> login =
        JaasContext.loadClientContext(Map.of("sasl.jaas.config", jaas))
            .configurationEntries()
            .get(0)
            .getOptions();
    assertThat(login).isEqualTo(Map.of("username", "$ann", "password", password));
    assertThat(cluster).hasToString("Kafka at localhost:9092");
  }

  @Test
  void hidesLoginsStorePasswordsAndKeys() {
    Engine engine =
        pipeline(
                "localhost:9092",
                "kafka.sasl.jaas.config = 'M required password=\"first-secret\";',"
                    + " kafka.ssl.key.password = 'second-secret', kafka.ssl.keystore.key = '${K}'")
            .set("K", "-----BEGIN\nthird\n-----END")
            .engine();
    assertThatThrownBy(engine::validate).isInstanceOf(InvalidPipelineException.class);

    assertThat(engine.secrets().hide("first-secret, second-secret, -----BEGIN\nthird\n-----END"))
        .isEqualTo("***, ***, ***");
  }

  @Test
  void sendsOverTlsWithEachOfSparksCompressionLibraries() throws Exception {
    KafkaServer server = KafkaServer.shared();
    Cluster cluster =
        cluster(
            server.tlsBrokers(),
            TestPipeline.options(
                Map.of(
                    "kafka.security.protocol", "SASL_SSL",
                    "kafka.sasl.username", KafkaServer.CONNECTION_STRING_USER,
                    "kafka.sasl.password", server.connectionString(),
                    "kafka.ssl.truststore.location", server.trustStore().toString(),
                    "kafka.ssl.truststore.password", server.password())));
    String topic = KafkaServer.newTopicName();
    try (Topics topics = new Topics(cluster)) {
      topics.await(topics.admin().createTopics(List.of(new NewTopic(topic, 1, (short) 1))).all());
    }

    List<String> codecs = List.of("lz4", "snappy", "zstd", "gzip");
    for (String codec : codecs) {
      try (var producer = cluster.producer(Map.of("compression.type", codec), Map.of())) {
        producer.send(new ProducerRecord<>(topic, codec.getBytes(UTF_8))).get();
      }
    }

    assertThat(server.kcat().values(topic)).isEqualTo(codecs);
  }
}
