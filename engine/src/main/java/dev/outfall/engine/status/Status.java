package dev.outfall.engine.status;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.outfall.api.model.Text;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.Declarations;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.Records;
import dev.outfall.engine.storage.Storage;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's counts since its first run. A row counts once, however often it is retried.
 *
 * @param heartbeatAt when a run last gave a sign of life, if there has been one
 */
public record Status(
    @Nullable Instant heartbeatAt,
    boolean running,
    List<SourceStatus> sources,
    List<SinkStatus> sinks) {
  /**
   * The counts of the flow that has read furthest.
   *
   * @param read every record, the rejected ones too
   * @param lagRows null where the source cannot tell without reading them
   */
  public record SourceStatus(
      String name,
      long read,
      long rejected,
      @Nullable Long lagRows,
      @Nullable String lastError,
      @JsonIgnore Map<FlowFolder, Manifest.Input> byFlow) {}

  /**
   * Attempted is accepted plus rejected, and accepted is committed plus pending.
   *
   * @param late input rows that its queries left out, since they came behind the watermark
   */
  public record SinkStatus(
      String name,
      @Nullable Guarantee guarantee,
      SinkState state,
      long attempted,
      long accepted,
      long rejected,
      long committed,
      long pending,
      long late,
      @Nullable Long oldestPendingSeconds,
      @Nullable String lastError) {}

  /** Reads the status from the storage, also while a run is changing it. */
  public static Status read(Declarations declarations, Storage storage) throws IOException {
    Optional<Heartbeat> heartbeat = Records.read(storage.heartbeat(), Heartbeat.class);
    List<Outbox> outboxes = Outbox.open(storage.flows());
    List<SourceStatus> sources =
        declarations.pipeline().sources().stream()
            .map(source -> source(source.name(), outboxes, heartbeat))
            .toList();
    // A sink that has left the pipeline, or whose statement is broken, still shows while it has
    // run.
    Map<String, String> names = new LinkedHashMap<>();
    declarations
        .pipeline()
        .sinks()
        .forEach(sink -> names.put(sink.name().key(), sink.name().value()));
    outboxes.stream()
        .filter(
            outbox -> outbox.backlog().rows() > 0 || !declarations.pipeline().problems().isEmpty())
        .forEach(outbox -> names.putIfAbsent(outbox.folder().sink(), outbox.folder().sink()));
    List<SinkStatus> sinks = new ArrayList<>();
    for (Map.Entry<String, String> name : names.entrySet()) {
      List<Outbox> own =
          outboxes.stream().filter(outbox -> outbox.folder().sink().equals(name.getKey())).toList();
      sinks.add(sink(name.getValue(), name.getKey(), own, heartbeat, declarations));
    }
    return new Status(
        heartbeat.map(Heartbeat::at).orElse(null),
        heartbeat.filter(Heartbeat::isAlive).isPresent(),
        sources,
        sinks);
  }

  private static SourceStatus source(
      Text name, List<Outbox> outboxes, Optional<Heartbeat> heartbeat) {
    Map<FlowFolder, Manifest.Input> byFlow = new HashMap<>();
    for (Outbox outbox : outboxes) {
      outbox.last().stream()
          .flatMap(manifest -> manifest.inputs().stream())
          .filter(input -> input.source().equals(name.key()))
          .forEach(input -> byFlow.putIfAbsent(outbox.folder(), input));
    }
    Manifest.Input furthest =
        byFlow.values().stream()
            .max(Comparator.comparingLong(Manifest.Input::read))
            .orElse(Manifest.Input.unread(name.key()));
    return new SourceStatus(
        name.value(),
        furthest.read(),
        furthest.rejected(),
        heartbeat.map(beat -> beat.lagRows().get(name.key())).orElse(null),
        error(heartbeat, name.key()),
        byFlow);
  }

  private static SinkStatus sink(
      String name,
      String key,
      List<Outbox> outboxes,
      Optional<Heartbeat> heartbeat,
      Declarations declarations)
      throws IOException {
    long committed = 0;
    long rejected = 0;
    long pending = 0;
    Long oldest = null;
    for (Outbox outbox : outboxes) {
      committed += outbox.cursor().committed();
      rejected += outbox.cursor().rejected();
      pending += outbox.backlog().rows();
      // A live run may have delivered and pruned it since.
      Optional<Manifest> next =
          outbox.backlog().rows() > 0
              ? outbox.retained(outbox.cursor().batch() + 1)
              : Optional.empty();
      if (next.isPresent()) {
        oldest =
            Math.max(
                oldest == null ? 0 : oldest,
                Duration.between(next.get().sealedAt(), Instant.now()).toSeconds());
      }
    }
    SinkState state =
        heartbeat
            .flatMap(
                beat ->
                    Optional.ofNullable(beat.states().get(key))
                        .filter(last -> beat.isAlive() || last == SinkState.FAILED))
            .orElse(SinkState.IDLE);
    Guarantee guarantee =
        heartbeat
            .map(beat -> beat.guarantees().get(key))
            .or(() -> declarations.guarantee(key))
            .orElse(null);
    return new SinkStatus(
        name,
        guarantee,
        state,
        committed + pending + rejected,
        committed + pending,
        rejected,
        committed,
        pending,
        outboxes.stream()
            .flatMap(outbox -> outbox.last().stream())
            .mapToLong(Manifest::totalLate)
            .sum(),
        oldest,
        error(heartbeat, key));
  }

  private static @Nullable String error(Optional<Heartbeat> heartbeat, String key) {
    return heartbeat.map(beat -> beat.errors().get(key)).orElse(null);
  }
}
