package dev.outfall.benchmarks.destination;

import dev.outfall.testkit.server.KafkaServer;
import dev.outfall.testkit.server.PostgresServer;
import dev.outfall.testkit.server.Programs;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.jspecify.annotations.Nullable;

/** Starts PostgreSQL and Kafka on first use, set up for real work and not for tests. */
public final class Servers {
  private static final List<String> POSTGRES_SETTINGS =
      List.of(
          "fsync = on",
          "synchronous_commit = on",
          "shared_buffers = '2GB'",
          "work_mem = '256MB'",
          // Checkpoints and vacuums would fall into some runs and not into others.
          "max_wal_size = '32GB'",
          "min_wal_size = '4GB'",
          "checkpoint_timeout = '1d'",
          "autovacuum = off",
          // For Flink's XA transactions.
          "max_prepared_transactions = 64");

  private final double scale;
  private PostgresServer.@Nullable Database administration;
  private @Nullable KafkaServer kafka;

  public Servers(double scale) {
    this.scale = scale;
  }

  /** Returns a database that no run uses. */
  PostgresServer.Database postgres() throws IOException, InterruptedException {
    if (administration == null) {
      PostgresServer server = PostgresServer.shared();
      administration = server.newDatabase();
      for (String setting : POSTGRES_SETTINGS) {
        administration.psql("ALTER SYSTEM SET " + setting);
      }
      administration.psql("CHECKPOINT");
      server.stop();
      server.start();
      // The first run would otherwise pay for making the log files that later ones reuse.
      administration.psql(
          "SELECT pg_logical_emit_message(false, '', ''), pg_switch_wal() FROM generate_series(1, %d)"
              .formatted(Math.round(100 * Math.min(scale, 2))));
    }
    return administration;
  }

  String brokers() throws Exception {
    if (kafka == null) {
      kafka = KafkaServer.atFullSpeed();
      // The first transaction makes the broker create its own topic for them.
      try (KafkaProducer<String, String> first =
          KafkaTopic.producer(kafka.brokers(), Map.of("transactional.id", "first"))) {
        first.initTransactions();
      }
    }
    return kafka.brokers();
  }

  /** Writes out what earlier steps left in memory, so that the next run does not wait for it. */
  public void settle() throws IOException, InterruptedException {
    if (administration != null) {
      administration.psql("CHECKPOINT");
    }
    Programs.run(List.of("sync"));
  }
}
