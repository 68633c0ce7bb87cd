package dev.outfall.connector.kafka.sink;

import dev.outfall.api.sink.FlowId;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The JVM's producers. Each task has its own copy of a sink, so they cannot be kept there.
 *
 * <p>A producer serves only the copies of the sink that made it. The engine makes a new sink after
 * any failure, and so never meets a receipt that was remembered from before.
 */
final class LanePool {
  private static final Logger LOG = LoggerFactory.getLogger(LanePool.class);
  private static final Duration LONGEST_IDLE = Duration.ofMinutes(2);

  /** One lane of one sink and its copies. */
  record Key(UUID sink, FlowId flow, int lane) {}

  private record Idle(Lane lane, long since) {}

  private static final Map<Key, Idle> IDLE = new ConcurrentHashMap<>();
  private static final Set<Lane> OPEN = ConcurrentHashMap.newKeySet();

  static {
    ScheduledFuture<?> unused =
        Executors.newSingleThreadScheduledExecutor(
                work -> {
                  Thread thread = new Thread(work, "outfall-kafka-producers");
                  thread.setDaemon(true);
                  return thread;
                })
            .scheduleWithFixedDelay(LanePool::inspect, 1, 1, TimeUnit.SECONDS);
  }

  private LanePool() {}

  /** Returns a lane for the caller alone, to be passed to {@link #keep} or {@link #discard}. */
  static Lane borrow(Key key, Destination destination) {
    Idle idle = IDLE.remove(key);
    Lane lane = idle == null ? null : idle.lane();
    try {
      if (lane != null) {
        if (lane.isStillHeld()) {
          return lane;
        }
        discard(lane);
      }
      lane = new Lane(destination, key.flow(), key.lane());
      OPEN.add(lane);
      lane.take();
      return lane;
    } catch (RuntimeException e) {
      if (lane != null) {
        discard(lane);
      }
      throw e;
    }
  }

  static void keep(Key key, Lane lane) {
    Idle other = IDLE.put(key, new Idle(lane, System.nanoTime()));
    if (other != null) {
      discard(other.lane());
    }
  }

  static void discard(Lane lane) {
    if (OPEN.remove(lane)) {
      lane.close();
    }
  }

  /** Closes a sink's idle producers in this JVM. Those on executors are closed when they expire. */
  static void release(UUID sink) {
    evict((key, idle) -> key.sink().equals(sink));
  }

  private static void evict(BiPredicate<Key, Idle> test) {
    IDLE.forEach(
        (key, idle) -> {
          if (test.test(key, idle) && IDLE.remove(key, idle)) {
            discard(idle.lane());
          }
        });
  }

  private static void inspect() {
    try {
      OPEN.forEach(lane -> lane.sender().watch());
      evict((key, idle) -> System.nanoTime() - idle.since() > LONGEST_IDLE.toNanos());
    } catch (RuntimeException e) {
      // A throw would end all later inspections.
      LOG.warn("Cannot close a producer", e);
    }
  }
}
