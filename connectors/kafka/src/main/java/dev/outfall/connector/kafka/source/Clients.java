package dev.outfall.connector.kafka.source;

import dev.outfall.connector.kafka.client.Cluster;
import dev.outfall.connector.kafka.client.Topics;
import java.time.Duration;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** The clients that a JVM's feeds and tasks share. One that has failed is never used again. */
final class Clients {
  private static final Duration IDLE_LIMIT = Duration.ofMinutes(2);
  private static final IdlePool<Topics> ADMINS = new IdlePool<>(IDLE_LIMIT, Topics::close);

  static final IdlePool<KafkaConsumer<byte[], byte[]>> CONSUMERS =
      new IdlePool<>(IDLE_LIMIT, consumer -> consumer.close(Duration.ZERO));

  private Clients() {}

  static <T> T ask(Cluster cluster, Function<Topics, T> question) {
    Topics server = ADMINS.borrow(cluster, () -> new Topics(cluster));
    T answer;
    try {
      answer = question.apply(server);
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
    ADMINS.giveBack(cluster, server);
    return answer;
  }
}
