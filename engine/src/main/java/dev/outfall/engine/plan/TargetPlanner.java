package dev.outfall.engine.plan;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.InvalidPipelineException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.model.Expectation;
import dev.outfall.api.sink.ChangeEvents;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.ShardSink;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.source.Source;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.spark.Check;
import dev.outfall.engine.spark.Queries;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.types.StructType;

/** Settles the columns of one sink or table, and puts it together with its flows. */
final class TargetPlanner {
  private final Graph graph;
  private final Storage storage;
  private final SinkFactory factory;

  TargetPlanner(Graph graph, SinkFactory factory) {
    this.graph = graph;
    this.storage = graph.workspace().storage();
    this.factory = factory;
  }

  /**
   * Plans the target; gives nothing if there is a problem.
   *
   * @param checks is given the columns of the rows to be checked
   */
  Optional<PlannedSink> plan(List<Draft> drafts, Function<StructType, List<Check>> checks)
      throws IOException {
    Optional<StructType> rows = columns(drafts);
    if (rows.isEmpty()) {
      return Optional.empty();
    }
    List<Check> expected = new ArrayList<>(checks.apply(rows.get()));
    List<PlannedFlow> flows = new ArrayList<>();
    for (Draft draft : drafts) {
      try {
        finish(draft, rows.get()).ifPresent(flows::add);
      } catch (RefusedException e) {
        graph.refuse(draft.name(), draft.subject(), e.getMessage(), e.hint().orElse(null));
      } catch (AnalysisException e) {
        graph.refuse(draft.name(), draft.subject(), Queries.message(e), null);
      }
    }
    // Without a flow the key is not known, and the connector would only say that it is missing.
    if (flows.isEmpty() && factory.mode() == Mode.UPSERT) {
      return Optional.empty();
    }
    SinkFactory keyed = flows.isEmpty() ? factory : factory.with(flows.get(0).output());
    if (!factory.keepsDeadLetters()
        && flows.stream().anyMatch(flow -> flow.work() instanceof Work.Changes)) {
      // A sealed row is final, whereas one that is still in a view can be mended.
      keyed
          .keyColumns()
          .forEach(
              column ->
                  expected.add(
                      Check.ofKey(
                          column,
                          Expectation.Action.FAIL,
                          "nothing is lost: mend the input or the view, or set on_error ="
                              + " 'dead_letter' on the sink, and run again")));
    }
    StructType columns =
        factory.mode() == Mode.DEBEZIUM ? ChangeEvents.columns(rows.get()) : rows.get();
    try (Sink sink = keyed.create(columns, location -> checkNotOwnInput(location, flows))) {
      checkNotOwnInput(sink.terms().target(), flows);
      return Optional.of(
          new PlannedSink(
              keyed, columns, sink.terms(), !(sink instanceof ShardSink), expected, flows));
    } catch (InvalidPipelineException e) {
      e.diagnostics().forEach(graph::report);
      return Optional.empty();
    } catch (Exception e) {
      throw Failure.unchecked(e);
    }
  }

  private Optional<PlannedFlow> finish(Draft draft, StructType columns)
      throws IOException, AnalysisException {
    FlowFolder folder = storage.flow(factory.key(), draft.name().key());
    Optional<Feeding> feeding = draft.finisher().finish(columns, folder);
    if (feeding.isEmpty()) {
      return Optional.empty();
    }
    PlannedFlow flow =
        new PlannedFlow(
            draft.name().value(),
            draft.subject(),
            folder,
            feeding.get(),
            Outbox.open(folder).lastBatch() >= 0);
    try {
      Edits.check(flow, factory);
      Edits.checkKey(flow, factory, sealedColumns(), columns);
    } catch (RefusedException e) {
      graph.needsRefresh(factory);
      throw e;
    }
    return Optional.of(flow);
  }

  private StructType sealedColumns() throws IOException {
    StructType sealed = Columns.sealedBy(Outbox.open(storage.flows(factory.key())));
    boolean wrapped =
        factory.mode() == Mode.DEBEZIUM
            && Arrays.equals(sealed.fieldNames(), ChangeEvents.columns(sealed).fieldNames());
    return wrapped ? ChangeEvents.rowType(sealed) : sealed;
  }

  private Optional<StructType> columns(List<Draft> drafts) throws IOException {
    StructType sealed = sealedColumns();
    StructType columns = sealed;
    boolean sound = !drafts.isEmpty();
    for (Draft draft : drafts) {
      try {
        columns =
            merge(columns, (StructType) Columns.carried("", draft.columns()), !sealed.isEmpty());
      } catch (RefusedException e) {
        graph.refuse(draft.name(), draft.subject(), e.getMessage(), e.hint().orElse(null));
        sound = false;
      }
    }
    return sound ? Optional.of(columns) : Optional.empty();
  }

  private StructType merge(StructType known, StructType given, boolean hasRun) {
    try {
      return Columns.merge(known, given);
    } catch (RefusedException e) {
      if (!hasRun) {
        throw e;
      }
      graph.needsRefresh(factory);
      throw new RefusedException(
          e.getMessage(), e.hint().orElse("") + "; or " + Edits.startAgain(factory), e);
    }
  }

  private void checkNotOwnInput(Location output, List<PlannedFlow> flows) {
    refuseLoop(output.label(), flows, source -> source.covers(output), "path");
  }

  private void checkNotOwnInput(String target, List<PlannedFlow> flows) {
    refuseLoop(target, flows, source -> source.reads(target), "input");
  }

  private void refuseLoop(
      String target, List<PlannedFlow> flows, Predicate<Source> readsIt, String what) {
    flows.stream()
        .filter(flow -> flow.work() instanceof Work.Stream)
        .flatMap(flow -> flow.inputs().stream())
        .filter(input -> readsIt.test(input.source()))
        .findFirst()
        .ifPresent(
            input ->
                graph.report(
                    new Diagnostic(
                        factory.declared().name().place(),
                        factory.subject()
                            + " writes to "
                            + target
                            + ", where its source '"
                            + input.name()
                            + "' would read the rows again",
                        "write outside the source's " + what)));
  }
}
