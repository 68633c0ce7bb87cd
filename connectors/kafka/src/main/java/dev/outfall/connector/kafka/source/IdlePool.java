package dev.outfall.connector.kafka.source;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Keeps clients between uses, since making and connecting one takes longer than a small batch. */
final class IdlePool<T> {
  private static final ScheduledExecutorService CLOSER =
      Executors.newSingleThreadScheduledExecutor(
          work -> {
            Thread thread = new Thread(work, "outfall-kafka-idle");
            thread.setDaemon(true);
            return thread;
          });

  private record Idle<T>(Object key, T client, long since) {}

  private final Duration limit;
  private final Consumer<T> closer;

  /** The most recently used come first, so that the others age and are closed. */
  private final Deque<Idle<T>> idle = new ArrayDeque<>();

  @SuppressWarnings("FutureReturnValueIgnored") // It runs for as long as the JVM does.
  IdlePool(Duration limit, Consumer<T> closer) {
    this.limit = limit;
    this.closer = closer;
    long period = limit.toMillis() / 2;
    CLOSER.scheduleWithFixedDelay(this::closeOld, period, period, TimeUnit.MILLISECONDS);
  }

  /** Returns a client that was given back under an equal key, or else a new one. */
  T borrow(Object key, Supplier<T> maker) {
    return take(entry -> entry.key().equals(key)).orElseGet(maker);
  }

  synchronized void giveBack(Object key, T client) {
    idle.addFirst(new Idle<>(key, client, System.nanoTime()));
  }

  private synchronized Optional<T> take(Predicate<Idle<T>> wanted) {
    for (Iterator<Idle<T>> entries = idle.iterator(); entries.hasNext(); ) {
      Idle<T> entry = entries.next();
      if (wanted.test(entry)) {
        entries.remove();
        return Optional.of(entry.client());
      }
    }
    return Optional.empty();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A client that fails to close is of no more use.
  private void closeOld() {
    long oldest = System.nanoTime() - limit.toNanos();
    Stream.generate(() -> take(entry -> entry.since() - oldest < 0))
        .takeWhile(Optional::isPresent)
        .forEach(old -> CLOSER.submit(() -> closer.accept(old.orElseThrow())));
  }
}
