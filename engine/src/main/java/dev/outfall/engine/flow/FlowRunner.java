package dev.outfall.engine.flow;

import static java.util.Objects.requireNonNull;

import dev.outfall.engine.RunContext;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.letters.Redrive;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.PlannedSource;
import dev.outfall.engine.plan.SinkFactory;
import dev.outfall.engine.plan.Work;
import dev.outfall.engine.spark.CancelledTasks;
import dev.outfall.engine.spark.Sessions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one flow going: starts it once its tables are ready and where the outbox ends, and again
 * after an outage.
 */
public final class FlowRunner {
  private static final Logger LOG = LoggerFactory.getLogger(FlowRunner.class);

  private final Station station;
  private final PlannedFlow flow;
  private final RunContext run;
  private final Readiness readiness;
  private final Sealer sealer;
  private final @Nullable ViewRefresh view;
  private final String jobs = "outfall-" + UUID.randomUUID();
  private final Map<String, StructType> grown = new ConcurrentHashMap<>();

  public FlowRunner(Station station, Readiness readiness) {
    this.station = station;
    this.flow = station.flow();
    this.run = station.run();
    this.readiness = readiness;
    this.sealer = new Sealer(station);
    this.view =
        flow.work() instanceof Work.Refresh refresh
            ? new ViewRefresh(station, sealer, refresh)
            : null;
  }

  /**
   * Runs until the input ends, the flow fails or it is stopped. A view only waits here, while the
   * {@link Refresher} works.
   *
   * @return by source, the columns that the pipeline must be planned with before it can go on
   */
  public Map<String, StructType> run() throws InterruptedException {
    try {
      if (isView()) {
        station.await(() -> false);
      } else if (station.await(() -> readiness.mayStart(flow) || readiness.cannotStart(flow))
          && readiness.mayStart(flow)
          && catchUp()
          && run.continuous()) {
        attempt(() -> work(true));
      }
      return grown;
    } finally {
      readiness.ended(flow);
    }
  }

  /** Ends the flow soon. A batch that is not yet sealed is read again by the next run. */
  public void stop() {
    station.stop();
    readiness.ended(flow);
    if (!(flow.work() instanceof Work.Stream)) {
      run.spark().sparkContext().cancelJobsWithTag(jobs);
    }
  }

  public boolean isView() {
    return view != null;
  }

  SinkFactory target() {
    return station.sink().factory();
  }

  /** Tells whether a view has ended, and ends one whose inputs never will be ready. */
  boolean hasEnded() {
    if (readiness.cannotStart(flow)) {
      stop();
    }
    return station.isStopping();
  }

  /** Refreshes a view if its inputs are ready and have changed. */
  Refresher.Turn takeTurn(Round round) throws InterruptedException {
    if (!readiness.mayStart(flow) || !station.sinkIsReady()) {
      return Refresher.Turn.NOT_READY;
    }
    ViewRefresh refresh = requireNonNull(view);
    boolean isDue = refresh.isDue(round);
    if (!(station.awaitDelivery()
        && (!isDue || attempt(() -> refresh.refresh(round)))
        && reachReaders()
        && run.continuous())) {
      stop();
    }
    return isDue ? Refresher.Turn.REFRESHED : Refresher.Turn.UNCHANGED;
  }

  private boolean catchUp() throws InterruptedException {
    boolean hasFirstPass =
        readiness.catchesUp(flow)
            || flow.work() instanceof Work.Backfill
            || flow.work() instanceof Work.Snapshot;
    Optional<Redrive> redrive =
        run.redrive().filter(request -> !request.due(flow.folder()).isEmpty());
    if (redrive.isPresent()) {
      if (!attempt(() -> tryLetters(redrive.get()))) {
        return false;
      }
      redrive.get().tried(flow.folder());
    }
    return (!hasFirstPass || station.isRealTime() || attempt(() -> work(false))) && reachReaders();
  }

  /** A continuous run outlasts a letter that its query fails on: the letter stays as it is. */
  private void tryLetters(Redrive request) throws Exception {
    try {
      new FlowRedrive(station, sealer, request).run();
    } catch (Exception e) {
      Failure failure = Failure.ofQuery(e).in(flow.subject());
      if (!run.continuous()
          || station.isStopping()
          || failure.kind() == Failure.Kind.OUTAGE
          || Failure.cause(e, GrownColumns.class).isPresent()) {
        throw e;
      }
      request.failed(
          new Failure(
                  failure.kind(),
                  failure.message(),
                  "the run goes on, and the dead letters are kept: mend this, restart the run, and"
                      + " redrive again",
                  failure.trace())
              .map(run.secrets()::hide));
      sealer.recover();
    }
  }

  private boolean reachReaders() throws InterruptedException {
    if (station.sink().factory().isTable() && !station.awaitDelivery()) {
      return false;
    }
    readiness.reached(flow);
    return true;
  }

  /**
   * Does the flow's work.
   *
   * @param follows whether to wait for new input, or to end with what is there
   */
  private void work(boolean follows) throws Exception {
    if (flow.work() instanceof Work.Stream stream) {
      StreamQuery query = new StreamQuery(station, sealer, stream, follows);
      for (query.run(); query.isSpent(); query.run()) {
        sealer.recover();
        query = new StreamQuery(station, sealer, stream, follows);
      }
    } else if (flow.work() instanceof Work.Changes changes) {
      new ChangeReading(station, sealer, changes).run(follows);
    } else if (flow.work() instanceof Work.Snapshot snapshot) {
      new SnapshotReading(station, sealer, snapshot).run(follows);
    } else if (flow.work() instanceof Work.Backfill backfill && station.outbox().lastBatch() < 0) {
      Round now = new Round();
      Dataset<Row> rows = backfill.query().bind(name -> now.rows(flow, name));
      sealer.seal(rows, Sealer.Origin.ofTables(now.versions(flow), null));
    }
  }

  /** Returns false if the work was stopped, has failed, or needs the pipeline planned again. */
  private boolean attempt(Failure.Action work) throws InterruptedException {
    while (!station.isStopping()) {
      // Spark ends a streaming query's jobs itself, after the batch in hand has had its chance.
      run.spark().sparkContext().addJobTag(jobs);
      try {
        sealer.recover();
        Sessions.within(run.spark(), work);
        station.progressed();
        break;
      } catch (Throwable e) {
        Optional<GrownColumns> found = Failure.cause(e, GrownColumns.class);
        if (found.isPresent()) {
          grown.put(found.get().source(), found.get().columns());
          return false;
        } else if (station.isStopping()) {
          LOG.info(
              "Flow {} ended while it was being stopped: {}",
              flow.name(),
              run.secrets().hide(Failure.of(e).trace()));
        } else if (!waitOut(Failure.ofQuery(e).in(flow.subject()))) {
          return false;
        }
      } finally {
        run.spark().sparkContext().removeJobTag(jobs);
        if (station.isStopping()) {
          CancelledTasks.awaitEnd(run.spark(), jobs);
        }
      }
    }
    return !station.isStopping();
  }

  private boolean waitOut(Failure failure) throws InterruptedException {
    List<String> names =
        Stream.concat(
                Stream.of(station.sink().factory().owner()),
                flow.inputs().stream()
                    .filter(
                        source -> failure.message().startsWith("source '" + source.name() + "'"))
                    .map(PlannedSource::key))
            .toList();
    Optional<Duration> wait = station.backoff().failed(failure);
    if (wait.isEmpty()) {
      run.board()
          .failed(
              station,
              names,
              failure.kind() == Failure.Kind.BUG
                  ? failure
                  : failure.withHintIfNone(
                      sealer.owesReplay()
                          ? "the flow reads its last batch again to rebuild its state: if that"
                              + " input was changed or removed, put it back"
                          : "nothing is lost: mend this and run again"));
      return false;
    }
    run.board()
        .retrying(
            station,
            names,
            failure.withHintIfNone(
                "nothing is lost: the flow goes on from where it was once this works"));
    station.pause(wait.get());
    return true;
  }
}
