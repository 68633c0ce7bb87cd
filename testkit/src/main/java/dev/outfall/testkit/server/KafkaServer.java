package dev.outfall.testkit.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.core.ConditionTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka broker in a JVM of its own, on free loopback ports. One is shared by all the tests of a
 * JVM, and ends with it. It creates no topic unasked. Everyone may use what has no ACL, and clients
 * of {@link #brokers} may do anything.
 */
public final class KafkaServer {
  public static final String USER = "outfall";

  /** The user as whom clients of Azure Event Hubs log in, with {@link #connectionString}. */
  public static final String CONNECTION_STRING_USER = "$ConnectionString";

  private static final String HOST = "127.0.0.1";
  private static final AtomicInteger TOPICS = new AtomicInteger();
  private static final List<String> QUICK_START =
      List.of("-Xmx768m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

  /** Passes on the signal that it reads. When the test's JVM dies, however, the input ends. */
  private static final String GUARD = "\"$@\" & read -r signal; kill -${signal:-KILL} $!; wait";

  private static final String SETTINGS =
      """
      process.roles=broker,controller
      node.id=1
      log.dirs=%1$s/data
      listeners=PLAINTEXT://%2$s,SASL_PLAINTEXT://%3$s,SASL_SSL://%4$s,CONTROLLER://%5$s,\
      PROXIED://%8$s
      advertised.listeners=PLAINTEXT://%2$s,SASL_PLAINTEXT://%3$s,SASL_SSL://%4$s,PROXIED://%9$s
      controller.listener.names=CONTROLLER
      listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,\
      SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT,PROXIED:PLAINTEXT
      controller.quorum.voters=1@%5$s
      sasl.enabled.mechanisms=PLAIN
      listener.name.sasl_plaintext.sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256
      listener.name.sasl_plaintext.scram-sha-256.sasl.jaas.config=\
      org.apache.kafka.common.security.scram.ScramLoginModule required;
      listener.name.sasl_plaintext.plain.sasl.jaas.config=%6$s
      listener.name.sasl_ssl.plain.sasl.jaas.config=%6$s
      ssl.keystore.type=PKCS12
      ssl.keystore.location=%1$s/server.p12
      ssl.keystore.password=%7$s
      authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
      allow.everyone.if.no.acl.found=true
      super.users=User:ANONYMOUS
      auto.create.topics.enable=false
      offsets.topic.num.partitions=1
      offsets.topic.replication.factor=1
      transaction.state.log.num.partitions=1
      transaction.state.log.replication.factor=1
      transaction.state.log.min.isr=1
      group.initial.rebalance.delay.ms=0
      log.cleaner.dedupe.buffer.size=8388608
      log.index.size.max.bytes=1048576
      num.network.threads=1
      num.io.threads=4
      """;

  private static @Nullable KafkaServer shared;

  private final String classPath;
  private final List<String> javaOptions;
  private final Path folder;
  private final List<Integer> ports;
  private final String password = "pw" + randomText();
  private final String key = Base64.getEncoder().encodeToString(randomText().getBytes(UTF_8));
  private @Nullable Process guard;

  private KafkaServer(String classPath, List<String> javaOptions) throws IOException {
    this.javaOptions = javaOptions;
    this.classPath = classPath;
    this.folder = Files.createTempDirectory("outfall-kafka-");
    this.ports = freePorts(5);
  }

  /** Returns the JVM's broker, starting it on first use. */
  public static synchronized KafkaServer shared() throws IOException, InterruptedException {
    if (shared == null) {
      shared = launch(OptionalInt.empty(), QUICK_START);
    }
    return shared;
  }

  /**
   * Starts another broker, which ends with the JVM. Kafka's clients go where a broker tells them
   * to, so this one sends those of {@link #proxiedPort} back to a proxy on the given loopback port.
   */
  public static KafkaServer behindProxy(int port) throws IOException, InterruptedException {
    return launch(OptionalInt.of(port), QUICK_START);
  }

  /** Starts another broker, with the optimising compiler, which ends with the JVM. */
  public static KafkaServer atFullSpeed() throws IOException, InterruptedException {
    return launch(OptionalInt.empty(), List.of("-Xms1g", "-Xmx1g"));
  }

  private static KafkaServer launch(OptionalInt proxyPort, List<String> javaOptions)
      throws IOException, InterruptedException {
    KafkaServer server = new KafkaServer(findClassPath(), javaOptions);
    Runtime.getRuntime().addShutdownHook(new Thread(server::discard));
    server.initialize(proxyPort.orElse(server.proxiedPort()));
    server.start();
    return server;
  }

  /** Returns a name that no other test uses. The topic is not created. */
  public static String newTopicName() {
    return "topic" + TOPICS.incrementAndGet();
  }

  /** Returns {@code host:port} of the listener that needs no login. */
  public String brokers() {
    return address(0);
  }

  /** Returns the address for {@code SASL_PLAINTEXT} with the mechanism {@code PLAIN}. */
  public String saslBrokers() {
    return address(1);
  }

  /** Returns the address for {@code SASL_SSL} with the mechanism {@code PLAIN}. */
  public String tlsBrokers() {
    return address(2);
  }

  /** Returns the port to which a proxy forwards. */
  public int proxiedPort() {
    return ports.get(4);
  }

  /** Returns the password of {@link #USER}, which is also that of the trust store. */
  public String password() {
    return password;
  }

  /** Returns the password of {@link #CONNECTION_STRING_USER}. */
  public String connectionString() {
    return "Endpoint=sb://localhost/;SharedAccessKeyName=tests;SharedAccessKey=" + key;
  }

  /** Returns a PKCS12 store that holds the certificate, made out to localhost and 127.0.0.1. */
  public Path trustStore() {
    return folder.resolve("trust.p12");
  }

  public Kcat kcat() {
    return new Kcat(brokers());
  }

  /** Shuts the broker down. A test that does this must start it again. */
  public synchronized void stop() throws IOException, InterruptedException {
    // After a kill, the next start would wait for the dead broker's session to expire.
    signal("TERM");
  }

  /** Ends the broker with SIGKILL. A test that does this must start it again. */
  public void kill() throws IOException, InterruptedException {
    signal("KILL");
  }

  /** Starts the broker, with the same ports and data as before, unless it is running. */
  public synchronized void start() throws IOException {
    if (guard != null) {
      return;
    }
    Path log = folder.resolve("server.log");
    List<String> command = new ArrayList<>(List.of("sh", "-c", GUARD, "kafka"));
    command.addAll(java("kafka.Kafka", settings()));
    guard =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      await()
          .atMost(Duration.ofSeconds(90))
          .until(() -> Files.readString(log).contains("Kafka Server started"));
    } catch (ConditionTimeoutException e) {
      throw new AssertionError("Kafka did not start: " + Files.readString(log), e);
    }
  }

  private static String findClassPath() throws IOException {
    try (InputStream text = KafkaServer.class.getResourceAsStream("kafka.classpath")) {
      if (text == null) {
        throw Programs.missing("Kafka's broker", "build the module 'testkit/broker' with Maven");
      }
      return new String(text.readAllBytes(), UTF_8).strip();
    }
  }

  /** Holds each port until the others are found, so that they differ. */
  private static List<Integer> freePorts(int count) throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      List<Integer> ports = count == 1 ? new ArrayList<>() : freePorts(count - 1);
      ports.add(socket.getLocalPort());
      return ports;
    }
  }

  private static String randomText() {
    return UUID.randomUUID().toString().replace("-", "");
  }

  private void initialize(int proxyPort) throws IOException, InterruptedException {
    String logins =
        "org.apache.kafka.common.security.plain.PlainLoginModule required"
            + " user_%s=\"%s\" user_%s=\"%s\";"
                .formatted(USER, password, CONNECTION_STRING_USER, connectionString());
    Files.writeString(
        Path.of(settings()),
        SETTINGS.formatted(
            folder,
            address(0),
            address(1),
            address(2),
            address(3),
            logins,
            password,
            address(4),
            HOST + ":" + proxyPort));
    makeCertificate();
    Programs.run(java("kafka.tools.StorageTool", "format", "-t", "outfall", "-c", settings()));
  }

  private void makeCertificate() throws IOException, InterruptedException {
    Path keys = folder.resolve("server.p12");
    String request =
        "-genkeypair -alias kafka -keyalg EC -dname CN=localhost -ext SAN=dns:localhost,ip:" + HOST;
    List<String> command = new ArrayList<>(List.of(jdkProgram("keytool")));
    command.addAll(List.of(request.split(" ", -1)));
    command.addAll(List.of("-keystore", keys.toString(), "-storepass", password));
    Programs.run(command);
    try (OutputStream out = Files.newOutputStream(trustStore())) {
      KeyStore trusted = KeyStore.getInstance("PKCS12");
      trusted.load(null, null);
      trusted.setCertificateEntry(
          "kafka",
          KeyStore.getInstance(keys.toFile(), password.toCharArray()).getCertificate("kafka"));
      trusted.store(out, password.toCharArray());
    } catch (GeneralSecurityException e) {
      throw new IOException("Cannot make a trust store", e);
    }
  }

  private List<String> java(String... mainAndArguments) {
    List<String> command = new ArrayList<>(List.of(jdkProgram("java"), "-cp", classPath));
    command.addAll(javaOptions);
    command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    command.add("-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info");
    command.addAll(List.of(mainAndArguments));
    return command;
  }

  private static String jdkProgram(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  private String settings() {
    return folder.resolve("server.properties").toString();
  }

  private String address(int listener) {
    return HOST + ":" + ports.get(listener);
  }

  private synchronized void signal(String name) throws IOException, InterruptedException {
    if (guard != null) {
      try (Writer signals = guard.outputWriter(UTF_8)) {
        signals.write(name + "\n");
      }
      guard.waitFor();
      guard = null;
    }
  }

  private void discard() {
    try {
      kill();
      Programs.run(List.of("rm", "-r", folder.toString()));
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException("Cannot remove the test broker in " + folder, e);
    }
  }
}
