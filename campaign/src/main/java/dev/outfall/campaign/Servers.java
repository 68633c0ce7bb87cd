package dev.outfall.campaign;

import dev.outfall.testkit.server.KafkaServer;
import dev.outfall.testkit.server.PostgresServer;
import java.io.IOException;

/** PostgreSQL and Kafka, each with the proxy through which the pipeline reaches it. */
record Servers(PostgresServer postgres, Proxy postgresProxy, KafkaServer kafka, Proxy kafkaProxy)
    implements AutoCloseable {
  static Servers start() throws IOException, InterruptedException {
    PostgresServer postgres = PostgresServer.shared();
    Proxy postgresProxy = new Proxy(PostgresWire::new);
    postgresProxy.forwardTo(postgres.port());
    Proxy kafkaProxy = new Proxy(KafkaWire::new);
    KafkaServer kafka = KafkaServer.behindProxy(kafkaProxy.port());
    kafkaProxy.forwardTo(kafka.proxiedPort());
    return new Servers(postgres, postgresProxy, kafka, kafkaProxy);
  }

  @Override
  public void close() throws IOException, InterruptedException {
    postgresProxy.close();
    kafkaProxy.close();
    kafka.kill();
  }
}
