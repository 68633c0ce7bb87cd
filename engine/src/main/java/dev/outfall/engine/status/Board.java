package dev.outfall.engine.status;

import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.storage.Records;
import dev.outfall.engine.storage.Storage;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where a run's threads post their states, errors and warnings. Secrets are hidden on the way in.
 */
public final class Board {
  private static final Logger LOG = LoggerFactory.getLogger(Board.class);

  /** Enough to silence repeats, without growing through a long run. */
  private static final int REMEMBERED_WARNINGS = 1_000;

  private static final String RANDOM_NAME = "[\\p{XDigit}-]{8,}";

  /** A failure of one thread's work, and the sources and sinks that it holds up. */
  private record Trouble(List<String> names, String message, boolean isFinal) {}

  private final UnaryOperator<String> hideSecrets;
  private final Consumer<String> warnings;
  private final Set<String> warned = new LinkedHashSet<>();
  private final Set<String> delivering = new HashSet<>();
  private final Map<String, Guarantee> guarantees = new TreeMap<>();
  private final Map<Object, Trouble> troubles = new LinkedHashMap<>();
  private final Map<String, Map<FlowId, OptionalLong>> lagRows = new TreeMap<>();
  private final List<Failure> failures = new ArrayList<>();

  public Board(UnaryOperator<String> hideSecrets, Consumer<String> warnings) {
    this.hideSecrets = hideSecrets;
    this.warnings = warnings;
  }

  public synchronized void addSink(String sink, Guarantee guarantee) {
    guarantees.put(sink, guarantee);
  }

  public synchronized void delivering(String sink, boolean now) {
    if (now) {
      delivering.add(sink);
    } else {
      delivering.remove(sink);
    }
  }

  public synchronized void lag(String source, FlowId flow, OptionalLong rows) {
    lagRows.computeIfAbsent(source, unused -> new HashMap<>()).put(flow, rows);
  }

  public synchronized void warn(String message) {
    String hidden = hideSecrets.apply(message);
    if (warned.add(hidden)) {
      LOG.warn("{}", hidden);
      warnings.accept(hidden);
    }
    if (warned.size() > REMEMBERED_WARNINGS) {
      warned.remove(warned.iterator().next());
    }
  }

  /**
   * Posts an outage that is being waited out.
   *
   * @param worker whatever stands for the thread's work, to be given to {@link #recovered}
   */
  public synchronized void retrying(Object worker, List<String> names, Failure failure) {
    Failure hidden = failure.map(hideSecrets);
    Trouble trouble = new Trouble(names, hidden.message(), false);
    Trouble before = troubles.put(worker, trouble);
    // A message may name a temporary file, which is another at each attempt.
    if (before == null
        || !before
            .message()
            .replaceAll(RANDOM_NAME, "")
            .equals(trouble.message().replaceAll(RANDOM_NAME, ""))) {
      LOG.warn("{}", hidden.trace());
      warnings.accept(hidden.message() + " (trying again)");
    }
  }

  public synchronized void recovered(Object worker) {
    troubles.remove(worker);
  }

  /** Posts a failure that ends a thread's work for this run. */
  public synchronized void failed(Object worker, List<String> names, Failure failure) {
    Failure hidden = failure.map(hideSecrets);
    troubles.put(worker, new Trouble(names, hidden.message(), true));
    // Every flow of a source meets the same bad row.
    if (failures.stream().noneMatch(earlier -> earlier.message().equals(hidden.message()))) {
      LOG.error("{}\n{}", hidden.message(), hidden.trace());
      failures.add(hidden);
    }
  }

  /** Drops the outages of threads that have ended, since nobody will say when they are over. */
  public synchronized void forgetOutages() {
    troubles.values().removeIf(trouble -> !trouble.isFinal());
  }

  public synchronized boolean hasFailed(String name) {
    return troubles.values().stream()
        .anyMatch(trouble -> trouble.isFinal() && trouble.names().contains(name));
  }

  public synchronized List<Failure> failures() {
    return List.copyOf(failures);
  }

  /** Writes the heartbeat, once there is a plan. Failing to is no reason to stop delivering. */
  public void beat(Storage storage, boolean running) {
    Heartbeat heartbeat = heartbeat(running);
    if (heartbeat.states().isEmpty()) {
      return;
    }
    try {
      storage.heartbeat().replace(Records.encode(heartbeat));
    } catch (IOException e) {
      warn("cannot write the status: " + Failure.of(e).message());
    }
  }

  private synchronized Heartbeat heartbeat(boolean running) {
    Map<String, SinkState> states = new TreeMap<>();
    Map<String, String> errors = new TreeMap<>();
    Map<String, Long> lag = new TreeMap<>();
    guarantees
        .keySet()
        .forEach(
            sink ->
                states.put(
                    sink, delivering.contains(sink) ? SinkState.DELIVERING : SinkState.IDLE));
    for (Trouble trouble : troubles.values()) {
      for (String name : trouble.names()) {
        errors.put(name, trouble.message());
        states.computeIfPresent(
            name,
            (sink, state) ->
                trouble.isFinal() || state == SinkState.FAILED
                    ? SinkState.FAILED
                    : SinkState.RETRYING);
      }
    }
    lagRows.forEach(
        (source, byFlow) -> {
          if (byFlow.values().stream().allMatch(OptionalLong::isPresent)) {
            lag.put(
                source,
                byFlow.values().stream().mapToLong(OptionalLong::getAsLong).max().orElse(0));
          }
        });
    return new Heartbeat(Instant.now(), running, states, Map.copyOf(guarantees), errors, lag);
  }
}
