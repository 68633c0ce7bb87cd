package dev.outfall.benchmarks.work;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.benchmarks.contender.Contender;
import dev.outfall.benchmarks.contender.Job;
import dev.outfall.benchmarks.contender.Running;
import dev.outfall.benchmarks.contender.Task;
import dev.outfall.benchmarks.data.DataSet;
import dev.outfall.benchmarks.data.Order;
import dev.outfall.benchmarks.destination.KafkaTopic;
import dev.outfall.benchmarks.report.Series;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;

/** Times each row from its send until a reader of committed records has it, on one clock. */
final class Latency {
  static final String P50 = "p50, ms";
  static final String P99 = "p99, ms";
  private static final long NANOS_BETWEEN_ROWS = 1_000_000;
  private static final int PARTITIONS = 2;

  private final Bench bench;
  private final int warmUpRows;
  private final int windowRows;
  private final long[] sent;
  private final long[] seen;
  private final AtomicInteger arrived = new AtomicInteger();
  private final AtomicBoolean over = new AtomicBoolean();

  /** A run is a window of one process, since a process for each would be mostly warm-up. */
  private Latency(Bench bench) {
    this.bench = bench;
    double share = isTrial(bench) ? 0.2 : 1;
    warmUpRows = (int) (15_000 * share);
    windowRows = (int) (10_000 * share);
    sent = new long[warmUpRows + windowRows * bench.runs];
    seen = new long[sent.length];
  }

  static List<Series> race(Bench bench, List<Contender> able) throws Exception {
    warmUpBroker(bench);
    Map<Contender, Series> entrants = bench.entrants(Job.LATENCY, able);
    for (Map.Entry<Contender, Series> entrant : entrants.entrySet()) {
      bench.attempt(
          entrant.getValue(),
          folder -> new Latency(bench).measure(entrant.getKey(), folder, entrant.getValue()));
    }
    return List.copyOf(entrants.values());
  }

  /**
   * The first contender would otherwise share the cores with the compilers of the broker and of
   * this JVM.
   */
  private static void warmUpBroker(Bench bench) throws Exception {
    try (KafkaTopic topic = new KafkaTopic(bench.servers, PARTITIONS, DataSet.of(0, 1));
        KafkaProducer<String, String> plain = topic.producer(Map.of("linger.ms", 0));
        KafkaProducer<String, String> transactional =
            topic.producer(Map.of("transactional.id", "warm-up", "retry.backoff.ms", 1));
        KafkaConsumer<byte[], byte[]> consumer = topic.consumer()) {
      transactional.initTransactions();
      for (int id = 0; id < (isTrial(bench) ? 100 : 30_000); id++) {
        topic.send(plain, Order.of(id, 0));
        plain.flush();
        consumer.poll(Duration.ZERO);
        if (id % 25 == 0) {
          transactional.beginTransaction();
          topic.send(transactional, Order.of(id, 0));
          transactional.commitTransaction();
        }
      }
    }
  }

  /** Only a trial of the harness is cut short: a cold JVM says little about latency. */
  private static boolean isTrial(Bench bench) {
    return bench.scale < 0.1;
  }

  private void measure(Contender contender, Path folder, Series series) throws Exception {
    DataSet data = DataSet.of(sent.length, 1);
    try (KafkaTopic input = new KafkaTopic(bench.servers, PARTITIONS, data);
        KafkaTopic output = new KafkaTopic(bench.servers, PARTITIONS, data)) {
      bench.servers.settle();
      FutureTask<Boolean> reader = new FutureTask<>(() -> read(output));
      new Thread(reader).start();
      try (Running running =
          bench.launcher.start(
              contender, new Task(Job.LATENCY, folder, input.asInput()).with(output.settings()))) {
        send(input, running);
        running.await("the last row", () -> arrived.get() == sent.length);
        series.peakBytes().add(running.peakBytes());
      } finally {
        over.set(true);
        reader.get();
      }
      output.check();
    }
    for (int from = warmUpRows; from < sent.length; from += windowRows) {
      long[] nanos =
          IntStream.range(from, from + windowRows)
              .mapToLong(id -> seen[id] - sent[id])
              .sorted()
              .toArray();
      Bench.note(Job.LATENCY, series, P50, (double) nanos[windowRows / 2] / 1e6);
      Bench.note(Job.LATENCY, series, P99, (double) nanos[windowRows * 99 / 100] / 1e6);
    }
  }

  private void send(KafkaTopic input, Running running) throws Exception {
    try (KafkaProducer<String, String> producer = input.producer(Map.of("linger.ms", 0))) {
      input.send(producer, Order.of(0, 0));
      running.await("the first row", () -> arrived.get() > 0);
      long start = System.nanoTime();
      for (int id = 1; id < sent.length; id++) {
        long due = start + id * NANOS_BETWEEN_ROWS;
        while (System.nanoTime() < due) {
          LockSupport.parkNanos(due - System.nanoTime());
        }
        sent[id] = System.nanoTime();
        input.send(producer, Order.of(id, 0));
      }
    }
  }

  private boolean read(KafkaTopic output) {
    try (KafkaConsumer<byte[], byte[]> consumer = output.consumer()) {
      while (!over.get()) {
        ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofMillis(100));
        long now = System.nanoTime();
        for (ConsumerRecord<byte[], byte[]> record : records) {
          String key = new String(record.key(), UTF_8);
          int id = Integer.parseInt(key, "{\"id\":".length(), key.length() - 1, 10);
          if (seen[id] == 0) {
            seen[id] = now;
            arrived.incrementAndGet();
          }
        }
      }
    }
    return true;
  }
}
