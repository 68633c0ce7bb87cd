package dev.outfall.engine.status;

import static java.util.Objects.requireNonNull;

import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.storage.Hidden;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The flows of one source, table or sink, and of the tables that are hidden for it. */
record Lineage(List<Outbox> own, List<Outbox> all) {
  static Lineage of(String owner, List<Outbox> outboxes) {
    return new Lineage(
        outboxes.stream().filter(outbox -> outbox.folder().sink().equals(owner)).toList(),
        outboxes.stream()
            .filter(outbox -> Hidden.owner(outbox.folder().sink()).equals(owner))
            .toList());
  }

  long rejected() {
    return all.stream().mapToLong(outbox -> outbox.cursor().rejected()).sum();
  }

  List<Status.ExpectationStatus> expectations() {
    Map<String, Manifest.Checked> counts = new LinkedHashMap<>();
    manifests()
        .flatMap(manifest -> manifest.expectations().stream())
        .forEach(some -> counts.merge(some.name(), some, Manifest.Checked::plus));
    return counts.values().stream()
        .map(
            sum ->
                new Status.ExpectationStatus(
                    sum.name(),
                    sum.action().name().toLowerCase(Locale.ROOT),
                    sum.passed(),
                    sum.failed()))
        .toList();
  }

  /** Sums up the steps of the latest refresh, if there has been one. */
  Status.@Nullable RefreshStatus refresh() {
    List<Manifest> steps =
        manifests()
            .filter(manifest -> manifest.refresh() != null)
            .sorted(Comparator.comparing(Manifest::sealedAt))
            .toList();
    if (steps.isEmpty()) {
      return null;
    }
    Manifest last = steps.get(steps.size() - 1);
    Instant round = requireNonNull(last.refresh()).round();
    List<Manifest.Refresh> latest =
        steps.stream()
            .map(step -> requireNonNull(step.refresh()))
            .filter(step -> step.round().equals(round))
            // An edit gives an old view new stages.
            .filter(
                step ->
                    !step.reason().endsWith(Manifest.Refresh.FIRST) || step.equals(last.refresh()))
            .toList();
    return new Status.RefreshStatus(
        RefreshWay.of(
            latest.stream()
                .map(step -> new RefreshWay(step.incremental(), step.reason()))
                .toList()),
        last.sealedAt());
  }

  private Stream<Manifest> manifests() {
    return all.stream().flatMap(outbox -> outbox.last().stream());
  }
}
