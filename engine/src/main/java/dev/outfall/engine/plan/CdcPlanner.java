package dev.outfall.engine.plan;

import dev.outfall.api.RefusedException;
import dev.outfall.api.model.Expectation;
import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.model.Text;
import dev.outfall.api.source.SourceContext;
import dev.outfall.engine.spark.Check;
import dev.outfall.engine.spark.TableQuery;
import dev.outfall.engine.table.AutoCdc;
import dev.outfall.engine.table.PipelineTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Plans a table that is kept from changes: a hidden table of the changes that matter, and a view of
 * that.
 */
record CdcPlanner(Graph graph, TableSpec spec) {
  /** Plans the target of an AUTO CDC flow; gives nothing if there is a problem. */
  Optional<PipelineTable> plan(
      Relations relations, FlowDefinition flow, String subject, FlowDefinition.AutoCdc written)
      throws IOException {
    if (graph.workspace().declarations().flowsInto(flow.target().key()).size() > 1) {
      return graph.refuse(
          flow.name(),
          subject,
          "AUTO CDC must be the only flow into '" + flow.target() + "'",
          "collect the changes in a streaming table, and read that");
    }
    Optional<Dataset<Row>> changes =
        relations.analyze(subject, flow.query(), Relations.Scope.STREAMS);
    if (changes.isEmpty()) {
      return Optional.empty();
    }
    StructType given = changes.get().schema();
    Checks expressions = new Checks(graph, subject, given);
    Optional<Column> sequence =
        expressions.expression(
            inBrackets(written.sequence()), (rows, value) -> rows.orderBy(value));
    Optional<Column> isDelete =
        written.deleteWhen().isEmpty()
            ? Optional.of(functions.lit(false))
            : expressions.expression(
                written.deleteWhen().get(), (rows, condition) -> rows.where(condition));
    AutoCdc cdc;
    try {
      DataType order =
          sequence
              .map(
                  value ->
                      TableQuery.placeholder(graph.spark(), "rows", given)
                          .select(value)
                          .schema()
                          .apply(0)
                          .dataType())
              .orElse(DataTypes.LongType);
      cdc =
          rules(
              written,
              given,
              order instanceof StructType fields ? List.of(fields.fieldNames()) : List.of());
    } catch (RefusedException e) {
      return graph.refuse(flow.name(), subject, e.getMessage(), e.hint().orElse(null));
    }
    return sequence.isEmpty() || isDelete.isEmpty()
        ? Optional.empty()
        : plan(
            flow.name(), subject, cdc, cdc.events(changes.get(), sequence.get(), isDelete.get()));
  }

  /** Plans the table that a source's change events describe. */
  Optional<PipelineTable> plan(Dataset<Row> events, List<String> key) throws IOException {
    AutoCdc cdc = ofSource(events, key);
    return plan(spec.owner().name(), spec.subject(), cdc, events(cdc, events));
  }

  /** Returns the rows that all of a source's change events leave. */
  static Dataset<Row> latest(Dataset<Row> events, List<String> key) {
    AutoCdc cdc = ofSource(events, key);
    return cdc.latest(AutoCdc.numbered(events(cdc, events), 0));
  }

  private static AutoCdc ofSource(Dataset<Row> events, List<String> key) {
    return new AutoCdc(
        key,
        List.of(events.drop(SourceContext.OPERATION, SourceContext.SEQUENCE).columns()),
        false,
        Optional.empty(),
        List.of(),
        true);
  }

  /**
   * They are all tied, so source order decides. Offsets would not do, since a key can move to
   * another partition.
   */
  private static Dataset<Row> events(AutoCdc cdc, Dataset<Row> events) {
    return cdc.events(
        events, functions.lit(0), functions.col(SourceContext.OPERATION).equalTo("d"));
  }

  private Optional<PipelineTable> plan(Text flow, String subject, AutoCdc cdc, Dataset<Row> events)
      throws IOException {
    TableSpec plain = TableSpec.hidden(spec.owner(), "state");
    TableSpec state = cdc.prunes() ? plain.takingDeletes() : plain;
    Expectation.Action action =
        spec.owner().keepsDeadLetters() ? Expectation.Action.DROP : Expectation.Action.FAIL;
    String hint =
        "nothing is lost: "
            + (spec.owner().connector().isPresent()
                ? "set on_error = 'dead_letter'"
                : "leave such changes out with FROM (SELECT ... WHERE ...)")
            + ", and run again";
    List<Check> checks = new ArrayList<>();
    cdc.key().forEach(column -> checks.add(Check.ofKey(column, action, hint)));
    if (!cdc.inOrder()) {
      checks.add(Check.implied(cdc.hasSequence(), action, "its SEQUENCE BY is null", hint));
    }
    Draft draft =
        new StreamDrafts(graph, state.factory(graph.workspace()))
            .stream(flow, subject, events, Optional.of(cdc));
    Optional<PipelineTable> stored =
        state.plan(graph, List.of(draft), PipelineTable.Key.NONE, checks);
    return stored.isEmpty() ? stored : new ViewPlanner(graph, spec).plan(cdc, stored.get());
  }

  private static AutoCdc rules(
      FlowDefinition.AutoCdc written, StructType given, List<String> sequence) {
    Columns.carried("", given);
    List<String> key =
        SinkKey.resolve("KEYS", written.keys().stream().map(Text::value).toList(), given);
    List<String> columns = chosen("COLUMNS", written.columns(), given);
    for (String column : key) {
      if (!columns.contains(column)) {
        throw new RefusedException("COLUMNS leaves out the key '" + column + "'", "keep it");
      }
    }
    for (String own : List.of(AutoCdc.START, AutoCdc.END)) {
      if (written.history().isPresent() && columns.stream().anyMatch(own::equalsIgnoreCase)) {
        throw new RefusedException(
            "SCD type 2 adds the column " + own + " itself",
            "leave it out with COLUMNS * EXCEPT (" + own + ")");
      }
    }
    return new AutoCdc(
        key,
        columns,
        written.ignoresNulls(),
        written
            .history()
            .map(choice -> chosen("TRACK HISTORY", choice, Columns.select(given, columns))),
        sequence,
        false);
  }

  private static List<String> chosen(
      String clause, FlowDefinition.ColumnChoice choice, StructType columns) {
    List<String> named =
        choice.names().stream()
            .map(name -> Columns.require(clause, columns, name.value()).name())
            .distinct()
            .toList();
    return choice.allExcept()
        ? Stream.of(columns.fieldNames()).filter(name -> !named.contains(name)).toList()
        : named;
  }

  /** In brackets, several expressions are one struct. */
  private static Text inBrackets(Text expressions) {
    return new Text("(" + expressions.value() + "\n)", expressions.place());
  }
}
