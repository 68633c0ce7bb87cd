package dev.outfall.testkit;

import static dev.outfall.testkit.SinkTrial.ROWS;
import static dev.outfall.testkit.SinkTrial.SINK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Terms;
import dev.outfall.engine.Run;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.fault.StepObserver;
import dev.outfall.engine.storage.LocalLocation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The part of {@link SinkSuite} in which things go wrong: crashes, outages, bad rows and restores.
 */
abstract class FaultChecks {
  abstract SinkTrial trial();

  /** Each run starts from what the last crash left, and gets one step further. */
  @ParameterizedTest
  @EnumSource(Mode.class)
  final void survivesACrashAtEachStepAndALostReply(Mode mode) throws Exception {
    ModeTrial sink = new ModeTrial(trial(), mode);
    sink.crash(Step.BEFORE_PREPARE, 1);
    sink.crash(Step.AFTER_PREPARE, 1);
    sink.batches(2).crash(Step.BEFORE_SHARDS, 2);
    sink.shardsOf(3).crash(Step.AFTER_SHARDS, 1);
    sink.shardsOf(5).crash(Step.AFTER_MANIFEST, 1);
    sink.shardsOf(7).batches(3).crash(Step.BEFORE_CHECKPOINT, 1);
    sink.shardsOf(5).batches(6).seal();

    // Where shards commit one by one, the crashes that follow find half a batch delivered.
    sink.crash(Step.AFTER_COMMIT, 1);
    for (Step step : EnumSet.range(Step.BEFORE_BEGIN, Step.AFTER_CURSOR)) {
      sink.crash(step, 1);
      if (mode == Mode.OVERWRITE) {
        assertThat(Set.copyOf(sink.found()))
            .as("one whole result, after a crash at %s", step)
            .isIn(LongStream.rangeClosed(3, 5).mapToObj(sink::expected).map(Set::copyOf).toList());
      }
    }

    StepObserver outages =
        Fault.outage(Step.AFTER_WRITE, 1).and(Fault.outage(Step.AFTER_COMMIT, 1));
    assertThat(sink.pipeline().run(Run.Extent.PENDING, outages).succeeded().warnings())
        .anyMatch(warning -> warning.contains("injected outage at AFTER_WRITE"))
        .anyMatch(warning -> warning.contains("injected outage at AFTER_COMMIT"));
    sink.assertComplete();
  }

  @Test
  final void keepsEqualRowsThroughAReplay() throws Exception {
    SinkTrial trial = trial();
    String query = "SELECT IF(id = 0, 10, 20) AS amount FROM numbers";
    trial.feed(3, query).run(Fault.crash(Step.BEFORE_CHECKPOINT, 1)).failed(Failure.Kind.BUG);
    assertThat(trial.lines("amount INT")).as("committed before the checkpoint").hasSize(3);
    trial.pipeline().run().succeeded();
    assertThat(trial.lines("amount INT")).containsExactlyInAnyOrder("10", "20", "20");
    trial.assertVerified();
  }

  @ParameterizedTest
  @EnumSource(names = {"BEFORE_BEGIN", "BEFORE_COMMIT"})
  final void letsOneOfTwoRacingWritersCommit(Step step, @TempDir Path elsewhere) throws Exception {
    SinkTrial trial = trial();
    Terms terms = trial.planned().terms();
    trial.feed(10, ROWS).run(Fault.crash(Step.BEFORE_BEGIN, 1)).failed(Failure.Kind.BUG);
    SinkTrial.copyStorage(trial.pipeline().storage(), elsewhere.resolve("copy"));
    SinkTrial rival =
        new SinkTrial(trial.pipeline().twin(elsewhere.resolve("copy")), trial.destination());
    CountDownLatch both = new CountDownLatch(2);
    Failure.Action meet =
        () -> {
          both.countDown();
          // Where the destination locks the lane, the rival cannot get this far until we commit.
          boolean unused = both.await(step == Step.BEFORE_BEGIN ? 30 : 1, TimeUnit.SECONDS);
        };
    List<Fault> meetings = List.of(Fault.at(step, 1, meet), Fault.at(step, 1, meet));
    CompletableFuture<Outcome> other =
        CompletableFuture.supplyAsync(
            () -> rival.feed(10, ROWS).run(Run.Extent.PENDING, meetings.get(1)),
            work -> new Thread(work).start());
    trial.feed(10, ROWS).run(Run.Extent.PENDING, meetings.get(0)).succeeded();
    other.get().succeeded();
    assertThat(meetings)
        .filteredOn(Fault::fired)
        .hasSizeGreaterThanOrEqualTo(step == Step.BEFORE_BEGIN ? 2 : 1);
    trial.assertDelivered(10, terms.guarantee());
    rival.assertDelivered(10, terms.guarantee());
  }

  @ParameterizedTest
  @EnumSource(Mode.class)
  final void tellsAReadOnlyDestinationFromABadRow(Mode mode) throws Exception {
    ModeTrial sink = new ModeTrial(trial(), mode);
    assumeTrue(sink.guarantee() == Guarantee.EXACTLY_ONCE, "it has no destination of its own");
    meetReadOnly(sink, Step.BEFORE_PREPARE);
    sink.batches(2).seal();
    meetReadOnly(sink, Step.BEFORE_BEGIN);

    if (trial().destination().unacceptableText().isPresent()) {
      sink.with(Map.of("on_error", "fail"));
      assertThat(sink.pipeline().run(Run.Extent.PENDING, StepObserver.NONE).refused())
          .contains("\"n\":7", "on_error = 'dead_letter'");
      assertThat(sink.found()).isSubsetOf(mode == Mode.OVERWRITE ? List.of() : sink.expected(1));
      sink.with(Map.of("on_error", "dead_letter"));
    }

    sink.crash(Step.AFTER_CURSOR, 1);
    meetReadOnly(sink, Step.BEFORE_COMMIT);
    sink.pipeline().run(Run.Extent.PENDING, StepObserver.NONE).succeeded();
    sink.assertComplete();
  }

  @ParameterizedTest
  @EnumSource(Mode.class)
  final void refusesToGoOnOutOfStep(Mode mode, @TempDir Path elsewhere) throws Exception {
    ModeTrial sink = new ModeTrial(trial(), mode);
    assumeTrue(sink.guarantee() == Guarantee.EXACTLY_ONCE, "it keeps no receipts");
    SinkFixture destination = trial().destination();
    Path latest = trial().pipeline().storage();
    Path older = elsewhere.resolve("older");
    sink.batches(1).pipeline().run().succeeded();
    SinkTrial.copyStorage(latest, older);
    sink.batches(2).pipeline().run().succeeded();

    assertThat(sink.batches(3).pipeline().storage(older).run().refused())
        .contains("older copy", "restore the storage's latest copy");
    LocalLocation.of(older.resolve("sinks/" + SINK + "/flows")).delete();
    assertThat(sink.pipeline().run().refused())
        .contains("storage was deleted", "restore the storage");
    trial().pipeline().storage(latest);
    if (!destination.otherTarget().isEmpty()) {
      assertThat(sink.named("renamed").pipeline().run().refused()).contains("'" + SINK + "'");
      assertThat(sink.named(SINK).with(destination.otherTarget()).pipeline().run().refused())
          .contains("now points at");
      sink.with(destination.options());
    }
    assertThat(sink.found()).containsExactlyInAnyOrderElementsOf(sink.expected(2));

    destination.erase();
    assertThat(sink.pipeline().run().refused()).contains("no longer holds batch 1", "restore");
    assertThat(destination.rows()).isEmpty();
  }

  /** Turns the destination read-only at a step, and back once the run has given up. */
  private void meetReadOnly(ModeTrial sink, Step step) throws Exception {
    List<AutoCloseable> readOnly = new ArrayList<>();
    Fault turn = Fault.at(step, 1, () -> readOnly.add(trial().destination().makeReadOnly()));
    try {
      Outcome outcome = sink.impatient(true).pipeline().run(Run.Extent.PENDING, turn);
      // A sink may have nothing to write until it has rows.
      if (step != Step.BEFORE_PREPARE || !outcome.failures().isEmpty()) {
        assertThat(outcome.failed(Failure.Kind.OUTAGE)).contains("sink '" + SINK + "'");
      }
    } finally {
      sink.impatient(false);
      for (AutoCloseable mend : readOnly) {
        mend.close();
      }
    }
    assumeTrue(!readOnly.isEmpty(), "the destination cannot be made read-only on this machine");
  }
}
