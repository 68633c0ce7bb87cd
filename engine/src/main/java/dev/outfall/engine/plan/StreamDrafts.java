package dev.outfall.engine.plan;

import dev.outfall.api.RefusedException;
import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.model.Text;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.OutputMode;
import dev.outfall.api.source.LiveSource;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.spark.QueryShape;
import dev.outfall.engine.spark.StateLayout;
import dev.outfall.engine.spark.TableQuery;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.Output;
import dev.outfall.engine.table.AutoCdc;
import dev.outfall.engine.table.TableSource;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** Drafts the flows that add rows to a sink or streaming table. */
record StreamDrafts(Graph graph, SinkFactory target) {
  static String subject(FlowDefinition flow, String target) {
    return flow.name().key().equals(flow.target().key()) ? target : "flow '" + flow.name() + "'";
  }

  Draft stream(Text name, String subject, Dataset<Row> query, Optional<AutoCdc> cdc) {
    return new Draft(
        name, subject, query.schema(), (columns, folder) -> stream(query, cdc, columns, folder));
  }

  Draft backfill(Text name, String subject, Dataset<Row> query) {
    return new Draft(
        name,
        subject,
        query.schema(),
        (columns, folder) -> {
          if (target.mode() != Mode.APPEND || target.trigger().realTime()) {
            throw new RefusedException(
                "INSERT ONCE adds rows in one batch, which this sink does not take",
                "backfill a streaming table, and feed the sink from that");
          }
          TableQuery fitted = new TableQuery(query.to(columns));
          boolean done = Outbox.open(folder).lastBatch() >= 0;
          return Optional.of(
              new Feeding(
                  List.of(),
                  done ? List.of() : graph.tables(fitted.tables()),
                  new Output(
                      Mode.APPEND,
                      OutputMode.APPEND,
                      SinkKey.of(target, List.of(), query.schema(), columns)),
                  new Work.Backfill(fitted)));
        });
  }

  private Optional<Feeding> stream(
      Dataset<Row> query, Optional<AutoCdc> cdc, StructType columns, FlowFolder folder)
      throws AnalysisException {
    if (!query.isStreaming()) {
      throw new RefusedException(
          "its query reads no stream",
          "write FROM STREAM name for a table's new rows; a query over whole tables belongs in a"
              + " MATERIALIZED VIEW, or in INSERT ONCE");
    }
    QueryShape shape = new QueryShape(query);
    // What follows would be misleading without the options that it turns on.
    if (target.hasMistakenMode()
        || (target.declared().connector().isEmpty() && shape.aggregates())) {
      return Optional.empty();
    }
    List<PlannedSource> inputs =
        shape.sources().stream().flatMap(name -> graph.stream(name, folder).stream()).toList();
    if (target.trigger().realTime()) {
      checkRealTime(shape, inputs);
    }
    OutputPlanner planner = new OutputPlanner(target, shape, query.schema());
    Output output = planner.output(columns);
    shape.check(output.outputMode());
    Reduction reduction = planner.reduction(output);
    inputs.forEach(input -> checkInput(input, reduction));
    if (inputs.size() < shape.sources().size()) {
      return Optional.empty();
    }
    Dataset<Row> fitted = query.to(columns);
    return Optional.of(
        new Feeding(
            inputs,
            graph.tables(new TableQuery(query).tables()),
            output,
            new Work.Stream(fitted, StateLayout.of(fitted), reduction, cdc)));
  }

  private void checkInput(PlannedSource input, Reduction reduction) {
    if (!(input.source() instanceof TableSource source)) {
      if (target.skipsSnapshot()) {
        throw new RefusedException(
            "snapshot = false skips what a table or view holds, and '"
                + input.name()
                + "' is a source",
            "set start_at on the source, if it has that option");
      }
    } else if (reduction == Reduction.LAST && !source.table().layout().keepsOrder()) {
      throw new RefusedException(
          "table '"
              + input.name()
              + "' is partitioned or clustered, which loses its rows' order, so no row of a key is"
              + " the last",
          OutputPlanner.SAY_WHICH_WINS);
    }
  }

  private void checkRealTime(QueryShape shape, List<PlannedSource> inputs) {
    Optional<String> obstacle =
        shape
            .firstReordering()
            .map(step -> "its " + step + " holds rows back")
            .or(
                () ->
                    inputs.stream()
                        .filter(source -> !(source.source() instanceof LiveSource))
                        .map(source -> "source '" + source.name() + "' is read in batches")
                        .findFirst())
            .or(
                () ->
                    Optional.of("it reads a source twice").filter(unused -> shape.repeatsASource()))
            .or(
                () ->
                    Optional.of("change events are made batch by batch")
                        .filter(unused -> target.mode() == Mode.DEBEZIUM));
    if (obstacle.isPresent()) {
      throw notInRealTime(obstacle.get());
    }
  }

  static RefusedException notInRealTime(String reason) {
    return new RefusedException(
        "it cannot run in real time, since " + reason,
        "'real_time' is for stateless queries from Kafka to Kafka; without a trigger, a batch"
            + " starts as soon as there is input");
  }
}
