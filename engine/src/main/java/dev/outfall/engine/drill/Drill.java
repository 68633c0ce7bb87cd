package dev.outfall.engine.drill;

import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.model.Pipeline;
import dev.outfall.engine.Engine;
import dev.outfall.engine.EngineSettings;
import dev.outfall.engine.Run;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.engine.fault.StepGate;
import dev.outfall.engine.fault.StepObserver;
import dev.outfall.engine.plan.Plan;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.PlannedTable;
import dev.outfall.engine.plan.Secrets;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Kills and restarts a scratch copy of a pipeline, and compares what its sinks then hold with an
 * uninterrupted run. Only the runs that are killed have processes of their own.
 */
public final class Drill {
  private static final Duration LEAST_PATIENCE = Duration.ofSeconds(10);

  /** A held transaction must not time out. */
  private static final Duration MOST_PATIENCE = Duration.ofSeconds(30);

  /**
   * What to do.
   *
   * @param pipeline where the other processes read it
   * @param mainClass reads {@link Orders}, and runs them behind a {@link StepGate}
   */
  public record Request(
      Path pipeline, List<Path> jars, int kills, long seed, String mainClass, boolean debug) {}

  /** Where a kill found one sink or table. */
  public record Catch(String name, String step) {}

  /**
   * How a drill ended, with secrets hidden.
   *
   * @param kills only those that fired
   * @param leftBehind what could not be removed, and why
   */
  public record Report(
      List<List<Catch>> kills,
      List<Finding> sinks,
      List<String> leftBehind,
      List<Failure> failures) {}

  private final Engine configured;
  private final Pipeline pipeline;
  private final EngineSettings settings;
  private final Request request;
  private final Consumer<String> progress;
  private final List<List<Catch>> kills = new ArrayList<>();
  private final Map<String, Finding> findings = new HashMap<>();
  private final List<Failure> failures = new ArrayList<>();
  private volatile @Nullable ScratchSpace scratch;
  private volatile Runnable stopCurrent = () -> {};
  private volatile boolean stopping;

  /**
   * Prepares one drill.
   *
   * @param configured the engine of the pipeline and settings; it is only asked to validate
   * @param settings whose storage is a {@link #newFolder}
   */
  public Drill(
      Engine configured,
      Pipeline pipeline,
      EngineSettings settings,
      Request request,
      Consumer<String> progress) {
    this.configured = configured;
    this.pipeline = pipeline;
    this.settings = settings;
    this.request = request;
    this.progress = progress;
  }

  /** Names a folder for a drill to make and remove. All its scratch targets are named after it. */
  public static Path newFolder(Path parent) {
    return parent.resolve(
        "outfall_drill_" + HexFormat.of().toHexDigits(new SecureRandom().nextLong(), 12));
  }

  /**
   * Carries out the drill, and removes what it made however it ends.
   *
   * @throws InvalidPipelineException if the pipeline has problems
   */
  public Report execute() throws IOException {
    Plan plan = configured.validate();
    ScratchSpace space = new ScratchSpace(Path.of(settings.storage()), pipeline);
    scratch = space;
    try {
      drill(plan, space);
    } catch (Throwable e) {
      failures.add(classify(e));
    }
    if (stopping) {
      failures.clear();
      failures.add(Failure.of(stopped()));
    }
    Secrets secrets = configured.secrets();
    return new Report(
        kills,
        plan.sinks().stream()
            .flatMap(sink -> Stream.ofNullable(findings.get(sink.factory().key())))
            .toList(),
        space.remove().stream().map(secrets::hide).toList(),
        failures.stream().map(failure -> failure.map(secrets::hide)).toList());
  }

  /** Asks the drill to clean up and end. It may be called from any thread, and returns at once. */
  public void stop() {
    stopping = true;
    stopCurrent.run();
  }

  /** Names what would be left if this process ended now. It may be called from any thread. */
  public List<String> inventory() {
    ScratchSpace space = scratch;
    return space == null
        ? List.of()
        : space.inventory().stream().map(configured.secrets()::hide).toList();
  }

  private void drill(Plan plan, ScratchSpace space) throws Exception {
    List<PlannedSink> sinks = new ArrayList<>();
    for (PlannedSink sink : plan.sinks()) {
      space
          .whySkipped(sink)
          .ifPresentOrElse(
              why -> findings.put(sink.factory().key(), Finding.skipped(sink, why)),
              () -> sinks.add(sink));
    }
    if (sinks.isEmpty()) {
      throw new RefusedException(
          "the pipeline has no sink that can be drilled",
          "add one, such as: CREATE SINK name FROM relation WITH (connector = 'memory')");
    }
    progress.accept("Running once without a kill, in " + settings.storage() + ".");
    long start = System.nanoTime();
    Optional<Take> reference = finish(space.stage("reference", sinks), "the run without a kill");
    if (reference.isEmpty()) {
      return;
    }
    Duration patience =
        Collections.min(
            List.of(
                MOST_PATIENCE,
                Collections.max(
                    List.of(LEAST_PATIENCE, Duration.ofNanos(System.nanoTime() - start)))));
    Staging staging = space.stage("killed", sinks);
    interrupt(staging, reference.get().plan(), patience, space.temporary());
    progress.accept("Restarting once more, to finish and compare.");
    Optional<Take> drilled = finish(staging, "the run after the kills");
    if (drilled.isPresent()) {
      judge(sinks, reference.get(), drilled.get(), space);
    }
  }

  private void interrupt(Staging staging, Plan reference, Duration patience, Path temporary)
      throws IOException, InterruptedException {
    Orders orders =
        new Orders(
            request.pipeline(),
            request.jars(),
            staging,
            settings.variables(),
            settings.environment(),
            settings.sparkSettings(),
            request.debug());
    for (List<Schedule.Hold> holds :
        Schedule.of(
            request.kills(),
            request.seed(),
            Take.targets(reference.tables().stream().map(PlannedTable::writer)),
            Take.targets(reference.sinks().stream()))) {
      Map<String, Step> held;
      try (Victim victim = new Victim(request.mainClass(), temporary)) {
        onStop(victim::kill);
        held = victim.runAndKill(orders, holds, patience, this::relay);
      }
      if (held.isEmpty()) {
        progress.accept("Kill " + (kills.size() + 1) + " did not fire: the run finished first.");
        return;
      }
      List<Catch> caught =
          held.entrySet().stream()
              .map(
                  hold ->
                      new Catch(
                          hold.getKey(),
                          hold.getValue().name().toLowerCase(Locale.ROOT).replace('_', ' ')))
              .toList();
      kills.add(caught);
      progress.accept(
          "Kill "
              + kills.size()
              + " of "
              + request.kills()
              + ": "
              + caught.stream()
                  .map(one -> one.name() + " " + one.step())
                  .collect(Collectors.joining(", "))
              + ".");
    }
  }

  private void relay(String line) {
    String warning = "warning: ";
    String hidden = configured.secrets().hide(line);
    if (hidden.startsWith(warning)) {
      settings.warnings().accept(hidden.substring(warning.length()));
    } else if (request.debug()) {
      progress.accept(hidden);
    }
  }

  /** Runs a scratch copy to its end in this process; gives nothing if it fails. */
  private Optional<Take> finish(Staging staging, String subject)
      throws IOException, InterruptedException {
    Engine engine = staging.engine(pipeline, settings);
    Run run = engine.newRun(Run.Extent.AVAILABLE, StepObserver.NONE);
    onStop(run::stop);
    List<Failure> failed = run.execute().failures();
    // An outage's hint speaks of rows that are kept, and a drill keeps none.
    failed.forEach(
        failure ->
            failures.add(
                new Failure(
                    failure.kind(),
                    subject + " failed: " + failure.message(),
                    failure.hint() != null && failure.hint().contains("outbox")
                        ? null
                        : failure.hint(),
                    failure.trace())));
    return failed.isEmpty() ? Optional.of(new Take(engine)) : Optional.empty();
  }

  private void judge(List<PlannedSink> sinks, Take reference, Take drilled, ScratchSpace space)
      throws Exception {
    Map<PlannedSink, Judge> undecided = new LinkedHashMap<>();
    for (PlannedSink sink : sinks) {
      throwIfStopping();
      String key = sink.factory().key();
      Judge judge =
          new Judge(
              sink,
              kills.stream().flatMap(List::stream).filter(one -> one.name().equals(key)).count(),
              reference,
              drilled);
      judge
          .byReference()
          .ifPresentOrElse(finding -> findings.put(key, finding), () -> undecided.put(sink, judge));
    }
    if (undecided.isEmpty()) {
      return;
    }
    progress.accept("Running again without a kill, to see what differs by itself.");
    // The dead letters that one sink reads may be those of any other.
    boolean needsAll = reference.plan().flows().stream().anyMatch(PlannedFlow::readsDeadLetters);
    Optional<Take> control =
        finish(
            space.stage("control", needsAll ? sinks : List.copyOf(undecided.keySet())),
            "the second run without a kill");
    if (control.isPresent()) {
      for (Map.Entry<PlannedSink, Judge> open : undecided.entrySet()) {
        throwIfStopping();
        findings.put(open.getKey().factory().key(), open.getValue().byBoth(control.get()));
      }
    }
  }

  private void onStop(Runnable action) {
    stopCurrent = action;
    throwIfStopping();
  }

  private void throwIfStopping() {
    if (stopping) {
      throw stopped();
    }
  }

  private static OutageException stopped() {
    return new OutageException("the drill was stopped before it was done", null);
  }

  private static Failure classify(Throwable error) {
    Failure failure = Failure.of(error);
    return error instanceof IllegalStateException || error instanceof NoSuchElementException
        ? new Failure(Failure.Kind.BUG, failure.message(), null, failure.trace())
        : failure;
  }
}
