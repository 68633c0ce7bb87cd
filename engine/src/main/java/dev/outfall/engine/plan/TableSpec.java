package dev.outfall.engine.plan;

import dev.outfall.api.model.Expectation;
import dev.outfall.api.model.Text;
import dev.outfall.api.table.TableLayout;
import dev.outfall.engine.spark.Check;
import dev.outfall.engine.storage.Hidden;
import dev.outfall.engine.table.PipelineTable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * What is declared of a table, apart from what feeds it.
 *
 * @param owner the table itself, or the source, sink or table for which it is hidden
 * @param declaredColumns one that is not nullable must have a value
 */
record TableSpec(
    Text name,
    Declared<?> owner,
    StructType declaredColumns,
    List<Expectation> expectations,
    TableLayout layout) {
  static TableSpec hidden(Declared<?> owner, String purpose) {
    return named(owner, Hidden.name(owner.name().value(), purpose));
  }

  static TableSpec named(Declared<?> owner, String name) {
    return new TableSpec(
        new Text(name, owner.name().place()),
        owner,
        new StructType(),
        List.of(),
        TableLayout.plain(false));
  }

  String subject() {
    return owner.subject();
  }

  TableSpec withExpectations(List<Expectation> others) {
    return new TableSpec(name, owner, declaredColumns, others, layout);
  }

  TableSpec takingDeletes() {
    return new TableSpec(
        name,
        owner,
        declaredColumns,
        expectations,
        new TableLayout(
            true,
            layout.partitionBy(),
            layout.clusterBy(),
            layout.comment(),
            layout.columnComments(),
            layout.properties()));
  }

  SinkFactory factory(Workspace workspace) {
    return SinkFactory.ofTable(workspace, name, owner, layout);
  }

  /** Puts the declared columns first, in their declared types. */
  Dataset<Row> fit(Dataset<Row> query) {
    if (declaredColumns.isEmpty()) {
      return query;
    }
    StructType all = declaredColumns.asNullable();
    for (StructField column : query.schema().fields()) {
      all = Columns.find(declaredColumns, column.name()).isPresent() ? all : all.add(column);
    }
    return query.to(all);
  }

  /**
   * Plans the table's writer, and adds the table to the graph; gives nothing if there is a problem.
   */
  Optional<PipelineTable> plan(
      Graph graph, List<Draft> drafts, PipelineTable.Key key, List<Check> further)
      throws IOException {
    Optional<PlannedSink> writer =
        new TargetPlanner(graph, factory(graph.workspace()))
            .plan(
                drafts,
                columns ->
                    Stream.concat(
                            new Checks(graph, subject(), columns).of(this).stream(),
                            further.stream())
                        .toList());
    return writer.map(
        planned -> {
          // A column that has left a view's query stays in its files, as null.
          StructType columns =
              layout.takesDeletes()
                  ? Columns.select(planned.columns(), List.of(drafts.get(0).columns().fieldNames()))
                  : planned.columns();
          PipelineTable table =
              new PipelineTable(
                  name.key(),
                  columns,
                  key,
                  layout,
                  graph.workspace().table(name.key()),
                  graph.spark());
          graph.tables().put(name.key(), new PlannedTable(table, planned));
          return table;
        });
  }
}
