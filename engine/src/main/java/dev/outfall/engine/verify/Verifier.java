package dev.outfall.engine.verify;

import dev.outfall.api.InvalidPipelineException;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.ReadBack;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.Sink;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.Cursor;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.Columns;
import dev.outfall.engine.plan.SinkFactory;
import dev.outfall.engine.plan.Workspace;
import dev.outfall.engine.storage.FlowRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;

/** Compares each destination with the digest of what was committed to it. It changes nothing. */
public final class Verifier {
  private final Workspace workspace;

  /** A declared sink, set up for the columns that it has sealed. */
  private record Subject(SinkFactory factory, List<Outbox> outboxes, StructType columns) {
    long expected() {
      return sum(Cursor::standing) + sum(Cursor::unsealed);
    }

    long sum(ToLongFunction<Cursor> count) {
      return outboxes.stream().map(Outbox::cursor).mapToLong(count).sum();
    }

    /**
     * Tells whether the digest is of each key's last row, as it is when every replaced row was
     * known.
     */
    boolean knowsReplacedRows() throws IOException {
      for (Outbox outbox : outboxes) {
        if (outbox
                .folder()
                .record()
                .filter(flow -> flow.kind().equals(FlowRecord.CHANGES))
                .isEmpty()
            || outbox.folder().start().isPresent()) {
          return false;
        }
      }
      return sum(Cursor::rejected) == 0;
    }

    List<String> upsertKey() {
      return factory.mode() == Mode.UPSERT ? factory.keyColumns() : List.of();
    }
  }

  public Verifier(Workspace workspace) {
    this.workspace = workspace;
  }

  public List<Verdict> verify() throws IOException {
    List<Verdict> verdicts = new ArrayList<>();
    for (SinkFactory factory : SinkFactory.all(workspace)) {
      // Opened only now, so that a live run has as little time as possible to move on.
      List<Outbox> own = Outbox.open(workspace.storage().flows(factory.key()));
      Subject subject = new Subject(factory.asSealed(), own, Columns.sealedBy(own));
      try {
        verdicts.add(verify(subject));
      } catch (InvalidPipelineException e) {
        throw e;
      } catch (Exception e) {
        Failure failure = Failure.of(e).map(workspace.declarations().secrets()::hide);
        if (failure.kind() == Failure.Kind.BUG) {
          throw new AssertionError("Cannot verify sink: " + factory.name(), e);
        }
        verdicts.add(
            Verdict.unknown(
                factory.name(),
                subject.expected(),
                "cannot read the destination: " + failure.message().lines().findFirst().orElse(""),
                true));
      }
    }
    return verdicts;
  }

  private Verdict verify(Subject own) throws Exception {
    String name = own.factory().name();
    if (own.columns().isEmpty()) {
      return Verdict.unknown(name, 0, "this storage has delivered nothing to it yet", false);
    }
    Subject all = withNeighbours(own);
    if (all.sum(Cursor::unsealed) > 0) {
      return Verdict.unknown(
          name, own.expected(), "rows that were sent in real time have no digest", false);
    }
    if (all.outboxes().stream()
        .anyMatch(outbox -> outbox.cursor().start() == Cursor.Start.UNCOUNTED)) {
      return Verdict.unknown(
          name,
          own.expected(),
          "a full refresh kept rows of which this storage has no digest",
          false);
    }
    if (all.outboxes().stream()
        .anyMatch(
            outbox ->
                outbox.cursor().start() == Cursor.Start.STALE && outbox.cursor().batch() < 0)) {
      return Verdict.unknown(
          name,
          own.expected(),
          "a full refresh has yet to replace its rows: run the pipeline, then verify again",
          false);
    }
    try (Sink sink = own.factory().create(all.columns())) {
      if (!(sink instanceof ReadBack readable)) {
        return Verdict.unknown(
            name,
            own.expected(),
            "the " + own.factory().connector() + " connector cannot read its rows back",
            false);
      }
      Optional<String> why = readable.whyIncomplete();
      if (why.isEmpty() && isAhead(sink, all)) {
        why =
            Optional.of(
                "a batch is being delivered, or a run was interrupted: run the pipeline, then"
                    + " verify again");
      }
      if (why.isPresent()) {
        return Verdict.unknown(name, own.expected(), why.get(), false);
      }
      Verdict verdict =
          compare(
              name, all, new Contents(workspace.spark(), readable, all.columns(), all.upsertKey()));
      Optional<String> inexact = readable.whyInexact();
      if (verdict.verdict() == Verdict.Result.DIFFERS
          && Objects.equals(verdict.found(), verdict.expected())
          && inexact.isPresent()) {
        return Verdict.unknown(
            name, own.expected(), "some values differ, perhaps because " + inexact.get(), false);
      }
      return verdict.verdict() == Verdict.Result.DIFFERS && isAhead(sink, all)
          ? Verdict.unknown(name, own.expected(), "a run delivered to it while it was read", false)
          : verdict;
    }
  }

  /** Adds the other sinks that have delivered to the same target, whose rows belong there too. */
  private Subject withNeighbours(Subject own) throws IOException {
    Set<String> targets =
        own.outboxes().stream()
            .filter(outbox -> outbox.cursor().committed() > 0)
            .map(outbox -> outbox.cursor().target())
            .collect(Collectors.toSet());
    List<Outbox> outboxes = new ArrayList<>(own.outboxes());
    for (SinkFactory other : SinkFactory.all(workspace)) {
      if (!other.key().equals(own.factory().key())) {
        Outbox.open(workspace.storage().flows(other.key())).stream()
            .filter(outbox -> targets.contains(outbox.cursor().target()))
            .forEach(outboxes::add);
      }
    }
    return new Subject(own.factory(), outboxes, Columns.sealedBy(outboxes));
  }

  /** Tells whether the destination holds a batch that this storage sealed and has yet to count. */
  private boolean isAhead(Sink sink, Subject subject) throws Exception {
    for (Outbox outbox : subject.outboxes()) {
      for (Receipt receipt : sink.receipts(outbox.folder().id(workspace.pipelineName())).values()) {
        if (receipt.batch() > outbox.cursor().batch()
            && Outbox.open(outbox.folder())
                .last()
                .filter(
                    last ->
                        last.generation() == receipt.generation()
                            && last.batch() >= receipt.batch())
                .isPresent()) {
          return true;
        }
      }
    }
    return false;
  }

  private Verdict compare(String name, Subject subject, Contents contents) throws Exception {
    long expected = subject.expected();
    boolean exactDigest = contents.key().isEmpty() || subject.knowsReplacedRows();
    Contents.Summary found = contents.summarize(exactDigest);
    if (found.rows() == expected
        && found.unreadable() == 0
        && found.digest() == subject.sum(Cursor::digest)) {
      long pending = subject.outboxes().stream().mapToLong(outbox -> outbox.backlog().rows()).sum();
      return Verdict.ok(name, expected, pending == 0 ? null : pending + " more rows are pending");
    }
    boolean upserts = !contents.key().isEmpty();
    if (upserts && subject.outboxes().size() > 1) {
      return Verdict.unknown(
          name, expected, "another sink writes there too, so no row of a key is the last", false);
    }
    long total = found.rows() + found.unreadable();
    Optional<Difference> exact = Difference.of(workspace.spark(), subject.outboxes(), contents);
    if (exact.isPresent()) {
      Difference difference = exact.get();
      if (upserts && difference.missing() + difference.unexpected() + found.unreadable() == 0) {
        return Verdict.ok(
            name,
            contents.hasVersions() ? contents.summarize(true).rows() : total,
            "the last row of each key was compared");
      }
      List<String> unexpected =
          Stream.concat(found.unreadableSamples().stream(), difference.unexpectedRows().stream())
              .limit(Difference.SAMPLES)
              .toList();
      return new Verdict(
          name,
          Verdict.Result.DIFFERS,
          expected,
          total,
          difference.missing(),
          difference.unexpected() + found.unreadable(),
          difference.missingRows(),
          unexpected,
          null,
          false);
    }
    if (!exactDigest) {
      return Verdict.unknown(
          name,
          expected,
          "it does not hold every version of each key, and the batches that tell the last one are"
              + " no longer kept",
          false);
    }
    return new Verdict(
        name,
        Verdict.Result.DIFFERS,
        expected,
        total,
        null,
        null,
        List.of(),
        found.unreadableSamples(),
        "the digests differ; the rows cannot be named, since their batches are no longer kept",
        false);
  }
}
