package dev.outfall.engine.verify;

import dev.outfall.api.InvalidPipelineException;
import dev.outfall.api.sink.ReadBack;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.Sink;
import dev.outfall.engine.delivery.Receipts;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.Cursor;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.Plan;
import dev.outfall.engine.plan.SinkFactory;
import dev.outfall.engine.plan.Workspace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Compares each destination with what was committed to it. It changes nothing. */
public final class Verifier {
  private static final String IN_FLIGHT = "a run delivered to it while it was read";

  /** What is done with a destination that has been shown to differ. */
  interface Finding {
    Verdict of(Subject subject, Sink sink, long found, Difference difference) throws Exception;
  }

  private final Workspace workspace;
  private final Upstream upstream;

  /** Takes what plans the pipeline in a session of its own, which only a difference needs. */
  public Verifier(Workspace workspace, Callable<Plan> planner) {
    this.workspace = workspace;
    this.upstream = new Upstream(planner);
  }

  public List<Verdict> verify() throws IOException {
    List<Verdict> verdicts = new ArrayList<>();
    for (SinkFactory factory : SinkFactory.all(workspace)) {
      // Opened only now, so that a live run has as little time as possible to move on.
      Subject subject = Subject.of(workspace, factory);
      try {
        verdicts.add(
            examine(
                subject,
                (same, sink, found, difference) ->
                    Verdict.differs(factory.name(), found, difference)));
      } catch (InvalidPipelineException e) {
        throw e;
      } catch (Exception e) {
        Failure failure = Failure.of(e).map(workspace.declarations().secrets()::hide);
        if (failure.kind() == Failure.Kind.BUG) {
          throw new AssertionError("Cannot verify sink: " + factory.name(), e);
        }
        // A live run also prunes what was about to be read.
        verdicts.add(
            hasMovedOn(subject)
                ? unknown(subject, IN_FLIGHT)
                : Verdict.unknown(
                    factory.name(),
                    subject.digest().rows(),
                    "cannot read the destination: "
                        + failure.message().lines().findFirst().orElse(""),
                    true));
      }
    }
    return verdicts;
  }

  Verdict examine(Subject subject, Finding finding) throws Exception {
    Optional<String> obstacle = obstacle(subject);
    if (obstacle.isPresent()) {
      return unknown(subject, obstacle.get());
    }
    try (Sink sink = subject.factory().create(subject.columns())) {
      if (!(sink instanceof ReadBack readable)) {
        return unknown(
            subject,
            "the " + subject.factory().connector() + " connector cannot read its rows back");
      }
      Optional<String> why =
          hasOtherTarget(sink, subject)
              ? Optional.of("its target has changed: point it back, or run with --on-change")
              : readable.whyIncomplete();
      if (why.isEmpty() && isAhead(sink, subject)) {
        why =
            Optional.of(
                "a batch is being delivered, or a run was interrupted: run the pipeline, then"
                    + " verify again");
      }
      return why.isPresent()
          ? unknown(subject, why.get())
          : compare(sink, new Contents(subject, readable), finding);
    }
  }

  private static Optional<String> obstacle(Subject subject) {
    List<Cursor> cursors = subject.outboxes().stream().map(Outbox::cursor).toList();
    if (subject.outboxes().stream()
        .noneMatch(outbox -> subject.owns(outbox) && outbox.lastBatch() >= 0)) {
      return Optional.of("this storage has delivered nothing to it yet");
    } else if (subject.sum(Cursor::unsealed) > 0) {
      return Optional.of("rows that were sent in real time have no digest");
    } else if (cursors.stream().anyMatch(cursor -> cursor.start() == Cursor.Start.UNCOUNTED)) {
      return Optional.of(
          "a full refresh or a change of target kept rows of which this storage has no digest");
    } else if (cursors.stream()
        .anyMatch(cursor -> cursor.start() == Cursor.Start.STALE && cursor.batch() < 0)) {
      return Optional.of(
          "a full refresh has yet to replace its rows: run the pipeline, then verify again");
    }
    return Optional.empty();
  }

  private Verdict compare(Sink sink, Contents contents, Finding finding) throws Exception {
    Subject subject = contents.subject();
    String name = subject.factory().name();
    Contents.Summary summary = contents.summarize();
    long pending = subject.outboxes().stream().mapToLong(outbox -> outbox.backlog().rows()).sum();
    String remark = pending == 0 ? null : pending + " more rows are pending";
    // A key whose row was rejected keeps its earlier one, which the digest has let go of.
    if (summary.digest().equals(subject.digest())
        && summary.unreadable().rows() == 0
        && !(subject.upserts() && subject.sum(Cursor::rejected) > 0)) {
      return Verdict.ok(name, subject.digest().rows(), remark);
    }
    List<Outbox> strangers = subject.strangers(workspace, sink);
    for (Outbox other : strangers) {
      if (!sink.receipts(other.folder().id(workspace.pipelineName()))
          .equals(other.cursor().receipts())) {
        return unknown(
            subject,
            "it also holds rows from '"
                + other.folder().sink()
                + "', of which this storage has no digest");
      }
    }
    if (!strangers.isEmpty()) {
      return examine(subject.with(strangers), finding);
    }
    if (subject.upserts()
        && subject.outboxes().stream().filter(outbox -> outbox.cursor().committed() > 0).count()
            > 1) {
      return unknown(subject, "another sink writes there too, so no row of a key is the last");
    }
    try (Difference difference =
        new Difference(contents, summary, Evidence.of(subject, upstream))) {
      if (difference.isExact() && difference.missingCount() + difference.unexpectedCount() == 0) {
        return Verdict.ok(name, difference.expectedCount(), remark);
      }
      long found =
          subject.upserts()
              ? difference.expectedCount()
                  - difference.missingCount()
                  + difference.unexpectedCount()
              : summary.digest().rows() + summary.unreadable().rows();
      Optional<String> inexact = contents.destination().whyInexact();
      if (found == difference.expectedCount() && inexact.isPresent()) {
        return unknown(subject, "some values differ, perhaps because " + inexact.get());
      }
      return hasMovedOn(subject) || isAhead(sink, subject)
          ? unknown(subject, IN_FLIGHT)
          : finding.of(subject, sink, found, difference);
    }
  }

  private static Verdict unknown(Subject subject, String why) {
    return Verdict.unknown(
        subject.factory().name(),
        subject.digest().rows() + subject.sum(Cursor::unsealed),
        why,
        false);
  }

  private boolean hasOtherTarget(Sink sink, Subject subject) throws Exception {
    for (Outbox outbox : subject.outboxes()) {
      if (subject.owns(outbox)
          && outbox.cursor().isForOtherThan(sink.terms().target())
          && Receipts.hasMoved(
              outbox.cursor(),
              sink.terms(),
              sink.receipts(outbox.folder().id(workspace.pipelineName())))) {
        return true;
      }
    }
    return false;
  }

  /** Tells whether a destination can be seen to hold rows. */
  public static boolean holdsRows(SparkSession spark, Sink sink, StructType columns)
      throws Exception {
    return sink instanceof ReadBack readable && Contents.holdsRows(spark, readable, columns);
  }

  private static boolean hasMovedOn(Subject subject) throws IOException {
    for (Outbox outbox : subject.outboxes()) {
      if (!Outbox.cursor(outbox.folder()).equals(outbox.cursor())) {
        return true;
      }
    }
    return false;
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
}
