package dev.outfall.engine;

import dev.outfall.api.RefusedException;
import dev.outfall.api.Spelling;
import dev.outfall.api.run.EarlierRows;
import dev.outfall.api.sink.Clearable;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.ReadBack;
import dev.outfall.api.sink.Sink;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.Cursor;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.Columns;
import dev.outfall.engine.plan.Plan;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.PlannedTable;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.FlowRecord;
import dev.outfall.engine.storage.Hidden;
import dev.outfall.engine.storage.Output;
import dev.outfall.engine.table.PipelineTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;

/**
 * Works out what a full refresh covers, and refuses one that leaves a choice open. It changes
 * nothing.
 */
record RefreshScope(Engine engine, FullRefresh request) {
  private static final String RESET_ALLOWED = "pipelines.reset.allowed";

  /**
   * Decides.
   *
   * @param unfinished what an interrupted full refresh covered
   */
  Reset decide(Reset unfinished) throws IOException {
    Predicate<String> isNamed =
        owner ->
            request.names().isEmpty() || request.names().stream().anyMatch(owner::equalsIgnoreCase);
    // What is stored may be just what no longer fits. Only a source's inferred columns are needed
    // to find the graph.
    Set<String> sources =
        engine.pipeline().sources().stream()
            .map(source -> source.name().key())
            .collect(Collectors.toSet());
    Plan graph =
        engine.plan(
            name ->
                !sources.contains(name)
                    || isNamed.test(Hidden.owner(name))
                    || unfinished.owners().contains(name));
    Set<String> known = graph.names();
    for (String name : request.names()) {
      if (!known.contains(name.toLowerCase(Locale.ROOT))) {
        throw new RefusedException(
            "cannot refresh '" + name + "', which is no source, table, materialized view or sink",
            Spelling.hint(name, known));
      }
    }
    Set<String> owners =
        graph.withDownstream(
            Stream.concat(unfinished.owners().stream(), known.stream().filter(isNamed)).toList());
    Plan plan = engine.plan(name -> owners.contains(Hidden.owner(name)));
    plan.tables().stream()
        .map(PlannedTable::table)
        .filter(table -> owners.contains(table.name()))
        .forEach(RefreshScope::checkAllowed);
    return new Reset(List.copyOf(owners), choices(plan, owners, unfinished));
  }

  private static void checkAllowed(PipelineTable table) {
    if ("false".equalsIgnoreCase(table.layout().properties().get(RESET_ALLOWED))) {
      throw new RefusedException(
          "a full refresh would empty '"
              + table.name()
              + "', which has "
              + RESET_ALLOWED
              + " = false",
          "name only what comes after it, or remove the property");
    }
  }

  private Map<String, EarlierRows> choices(Plan plan, Set<String> owners, Reset unfinished) {
    Map<String, EarlierRows> choices = new TreeMap<>();
    List<String> undecided = new ArrayList<>();
    for (PlannedSink planned : plan.sinks()) {
      String name = planned.factory().key();
      if (!owners.contains(name)) {
        continue;
      }
      try (Sink sink = planned.factory().create(planned.columns())) {
        List<String> neighbours =
            plan.sinks().stream()
                .filter(
                    other ->
                        sink instanceof ReadBack
                            && other.terms().target().equals(planned.terms().target()))
                .map(other -> other.factory().key())
                .filter(other -> !other.equals(name))
                .toList();
        if (unfinished.choices().containsKey(name)
            || !neighbours.isEmpty()
            || leavesEarlierRows(plan, planned, sink)) {
          Optional<EarlierRows> choice =
              request.earlierRows().or(() -> Optional.ofNullable(unfinished.choices().get(name)));
          choice.ifPresentOrElse(chosen -> choices.put(name, chosen), () -> undecided.add(name));
          choice.ifPresent(
              chosen ->
                  check(
                      chosen,
                      planned,
                      sink,
                      neighbours.stream().filter(other -> !owners.contains(other)).toList()));
        }
      } catch (Exception e) {
        throw Failure.explain(planned.factory().subject(), e);
      }
    }
    if (!undecided.isEmpty()) {
      throw new RefusedException(
          "a full refresh sends every row again, and earlier rows are in: "
              + String.join(", ", undecided),
          "add --sinks clear to empty those destinations first, or --sinks keep to add to what they"
              + " hold");
    }
    return choices;
  }

  /**
   * Refuses a choice that a sink cannot honour.
   *
   * @param others sinks that write to the same target, and do not start again
   */
  private static void check(
      EarlierRows choice, PlannedSink planned, Sink sink, List<String> others) {
    if (choice == EarlierRows.KEEP) {
      if (planned.factory().mode() == Mode.OVERWRITE) {
        throw new RefusedException(
            "an overwrite cannot keep the earlier rows",
            "run with --sinks clear, or give it another target");
      }
    } else if (!(sink instanceof Clearable)) {
      throw new RefusedException(
          "the " + planned.factory().connector() + " connector cannot remove rows",
          "run with --sinks keep; to start with none, first " + planned.terms().howToReset());
    } else if (!others.isEmpty()) {
      throw new RefusedException(
          "clearing "
              + planned.terms().target()
              + " would also remove the rows of: "
              + String.join(", ", others),
          "name those too, or run with --sinks keep");
    }
  }

  /**
   * Tells whether the rows that a flow has sealed can be read in other columns, as they must be to
   * find their keys.
   */
  private static boolean canBeReadAs(FlowFolder flow, StructType columns) throws IOException {
    try {
      StructType unused = Columns.merge(Columns.sealedBy(List.of(Outbox.open(flow))), columns);
      return true;
    } catch (RefusedException e) {
      return false;
    }
  }

  /** Tells whether a sink has delivered rows that its new batches would not replace. */
  private boolean leavesEarlierRows(Plan plan, PlannedSink planned, Sink sink) throws Exception {
    Output now = planned.flows().get(0).output();
    boolean replaces = now.mode() == Mode.UPSERT || now.mode() == Mode.OVERWRITE;
    for (FlowFolder flow : engine.storage().flows(planned.factory().key())) {
      Cursor cursor = Outbox.cursor(flow);
      boolean sameShape =
          flow.record()
              .map(FlowRecord::output)
              .map(then -> then.mode() == now.mode() && then.key().equals(now.key()))
              .orElse(true);
      if ((cursor.committed() > 0 || cursor.standing() > 0)
          && !(replaces
              && sameShape
              && (now.mode() == Mode.OVERWRITE || canBeReadAs(flow, planned.columns())))) {
        return true;
      }
    }
    for (PlannedFlow flow : planned.flows()) {
      if (!replaces
          && Outbox.cursor(flow.folder())
              .isUnawareOf(sink.receipts(flow.folder().id(plan.name())))) {
        return true;
      }
    }
    return false;
  }
}
