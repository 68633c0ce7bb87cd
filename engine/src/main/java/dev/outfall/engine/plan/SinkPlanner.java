package dev.outfall.engine.plan;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.RefusedException;
import dev.outfall.api.model.Expectation;
import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.OutputMode;
import dev.outfall.engine.spark.StreamInputs;
import dev.outfall.engine.storage.Output;
import dev.outfall.engine.table.PipelineTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** Works out what feeds one sink: streams of rows, or the changes of a table that may be hidden. */
final class SinkPlanner {
  private final Graph graph;
  private final Relations relations;
  private final TablePlanner tables;
  private final SinkFactory sink;
  private final List<Expectation> expectations;

  SinkPlanner(Graph graph, Relations relations, TablePlanner tables, SinkFactory sink) {
    this.graph = graph;
    this.relations = relations;
    this.tables = tables;
    this.sink = sink;
    this.expectations =
        graph.workspace().declarations().pipeline().sinks().stream()
            .filter(declared -> declared.name().key().equals(sink.key()))
            .findFirst()
            .orElseThrow()
            .expectations();
  }

  Optional<PlannedSink> plan() throws IOException {
    sink.declared().checked().problems().forEach(graph::report);
    List<FlowDefinition> flows = graph.workspace().declarations().flowsInto(sink.key());
    if (flows.size() > 1 && sink.mode() != Mode.APPEND) {
      graph.report(
          new Diagnostic(
              sink.declared().name().place(),
              sink.subject() + " has several flows, whose rows have no order among them",
              "only a sink that appends can take more than one"));
    }
    if (sink.forcesAppends() && sink.mode() != Mode.APPEND) {
      graph.refuse(
          sink.declared().name(),
          sink.subject(),
          "force_append_only does not go with type = '" + sink.mode() + "'",
          "remove one of them");
    }
    if (sink.skipsSnapshot() && sink.mode() == Mode.OVERWRITE) {
      graph.refuse(
          sink.declared().name(),
          sink.subject(),
          "snapshot = false does not go with type = 'overwrite', which writes every row",
          "remove one of them");
    }
    List<Draft> drafts = new ArrayList<>();
    StreamDrafts streams = new StreamDrafts(graph, sink);
    for (FlowDefinition flow : flows) {
      String subject = StreamDrafts.subject(flow, sink.subject());
      if (flow.form() instanceof FlowDefinition.AutoCdc cdc) {
        return follow(
            flow, subject, new CdcPlanner(graph, hidden()).plan(relations, flow, subject, cdc));
      }
      if (flow.form() instanceof FlowDefinition.InsertOnce) {
        relations
            .analyze(subject, flow.query(), Relations.Scope.WHOLE)
            .ifPresent(query -> drafts.add(streams.backfill(flow.name(), subject, query)));
        continue;
      }
      Optional<Dataset<Row>> query =
          relations.analyze(subject, flow.query(), Relations.Scope.STREAMS);
      if (query.isEmpty()) {
        continue;
      }
      Optional<PipelineTable> whole =
          flow.form() instanceof FlowDefinition.From from
              ? tables.behind(from.relation().key())
              : Optional.empty();
      if (whole.isPresent() && !whole.get().layout().takesDeletes()) {
        drafts.add(
            streams.stream(
                flow.name(),
                subject,
                StreamInputs.stream(graph.spark(), whole.get().name(), whole.get().columns()),
                Optional.empty()));
      } else if (query.get().isStreaming() || flows.size() > 1) {
        drafts.add(streams.stream(flow.name(), subject, query.get(), Optional.empty()));
      } else {
        return follow(
            flow,
            subject,
            whole.isPresent() && expectations.isEmpty()
                ? whole
                : new ViewPlanner(graph, hidden()).plan(flow.query(), query.get()));
      }
    }
    return new TargetPlanner(graph, sink)
        .plan(
            drafts, columns -> new Checks(graph, sink.subject(), columns).of(expectations, false));
  }

  /**
   * The table takes the sink's expectations, so that a row which comes to fail one is deleted from
   * the sink.
   */
  private TableSpec hidden() {
    return TableSpec.hidden(sink.declared(), "view").withExpectations(expectations);
  }

  private Optional<PlannedSink> follow(
      FlowDefinition flow, String subject, Optional<PipelineTable> table) throws IOException {
    if (table.isEmpty()) {
      return Optional.empty();
    }
    Draft draft =
        new Draft(
            flow.name(),
            subject,
            table.get().columns(),
            (columns, folder) -> changes(table.get(), columns));
    return new TargetPlanner(graph, sink).plan(List.of(draft), columns -> List.of());
  }

  private Optional<Feeding> changes(PipelineTable table, StructType columns) {
    if (sink.hasMistakenMode() || sink.declared().connector().isEmpty()) {
      return Optional.empty();
    }
    if (sink.trigger().realTime()) {
      throw StreamDrafts.notInRealTime("it reads no stream");
    }
    if (sink.declared()
        .options()
        .find(CommonOptions.OUTPUT_MODE)
        .equals(Optional.of(OutputMode.APPEND))) {
      throw new RefusedException(
          "output mode append is for an aggregate of a stream, and it reads none",
          "remove output_mode and EMIT ON WINDOW CLOSE, or read FROM STREAM name");
    }
    if (sink.mode() == Mode.APPEND && !sink.forcesAppends()) {
      throw new RefusedException(
          "its input's rows can change or vanish, which appending cannot show",
          "set type = 'upsert', 'overwrite' or 'debezium'; or force_append_only = true, to send"
              + " updates as new rows and leave out deletes; for a streaming table's new rows, read"
              + " FROM STREAM name");
    }
    boolean needsKey = sink.mode() == Mode.UPSERT || sink.mode() == Mode.DEBEZIUM;
    List<String> key =
        SinkKey.of(sink, needsKey ? table.key().columns() : List.of(), table.columns(), columns);
    if (needsKey && key.isEmpty()) {
      throw new RefusedException(
          "type = '" + sink.mode() + "' needs a key, and none follows from a GROUP BY or KEYS",
          OutputPlanner.NAME_A_KEY);
    }
    boolean proven =
        table.key().proven()
            && table.key().columns().stream()
                .allMatch(name -> key.stream().anyMatch(name::equalsIgnoreCase));
    return Optional.of(
        new Feeding(
            List.of(),
            List.of(table),
            new Output(sink.mode(), OutputMode.APPEND, key),
            new Work.Changes(needsKey && !proven)));
  }
}
