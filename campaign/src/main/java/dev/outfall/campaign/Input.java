package dev.outfall.campaign;

import dev.outfall.engine.fault.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;

/** Keeps the model's events arriving: orders as files, and payments in a topic. */
final class Input implements AutoCloseable {
  private static final int PARTITIONS = 4;

  private final Site site;
  private final Model model;
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
  private final Future<?> trickle;
  private final List<String> payments = new ArrayList<>();
  private boolean paymentsHeld;
  private int files;

  Input(Site site, Model model) throws IOException, InterruptedException, ExecutionException {
    this.site = site;
    this.model = model;
    Files.createDirectories(site.orders());
    try (Admin admin =
        Admin.create(Map.of("bootstrap.servers", site.servers().kafka().brokers()))) {
      admin
          .createTopics(List.of(new NewTopic(site.topic("payments"), PARTITIONS, (short) 1)))
          .all()
          .get();
    }
    trickle =
        clock.scheduleWithFixedDelay(
            () -> Failure.outside(() -> send(1, 12, 9)), 1, 1, TimeUnit.SECONDS);
  }

  /** Sends 7 MB to each source that do not compress: enough for two tasks, and so two lanes. */
  void burst() throws IOException, InterruptedException {
    send(PARTITIONS, 1_000, 1_275);
  }

  /** Spares Kafka while it is down, since a producer that fails cannot say what has arrived. */
  synchronized void holdPayments(boolean hold) {
    paymentsHeld = hold;
  }

  private synchronized void send(int parts, int events, int noteBytes)
      throws IOException, InterruptedException {
    for (int part = 0; part < parts; part++) {
      Path draft =
          Files.write(
              site.orders().resolve(".draft"),
              model.moreOrders(events, noteBytes).stream().map(Model.Event::json).toList());
      Files.move(draft, draft.resolveSibling(++files + ".json"), StandardCopyOption.ATOMIC_MOVE);
      model
          .morePayments(events, noteBytes)
          .forEach(event -> payments.add(event.account() + "|" + event.json()));
    }
    if (!paymentsHeld && !payments.isEmpty()) {
      site.servers()
          .kafka()
          .kcat()
          .produce(site.topic("payments"), payments, "-K|", "-X", "enable.idempotence=true");
      payments.clear();
    }
  }

  /** Returns once all that the model knows of has arrived, and throws if some of it could not. */
  @Override
  public void close() throws IOException, InterruptedException, ExecutionException {
    clock.shutdown();
    if (!clock.awaitTermination(Child.PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
      throw new IllegalStateException("Cannot stop the input");
    }
    if (!trickle.isCancelled()) {
      trickle.get();
    }
    send(0, 0, 0);
  }
}
