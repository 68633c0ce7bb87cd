package dev.outfall.engine.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.RefusedException;
import dev.outfall.api.model.Expectation;
import dev.outfall.api.model.Query;
import dev.outfall.api.model.ViewDefinition;
import dev.outfall.api.row.Kind;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.spark.Queries;
import dev.outfall.engine.spark.TableQuery;
import dev.outfall.engine.spark.ViewKey;
import dev.outfall.engine.spark.ViewQuery;
import dev.outfall.engine.spark.ViewStages;
import dev.outfall.engine.storage.Hidden;
import dev.outfall.engine.storage.Output;
import dev.outfall.engine.table.AutoCdc;
import dev.outfall.engine.table.PipelineTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * Plans a table that is kept equal to a query, with the hidden stages that let it follow its
 * inputs' changes.
 */
final class ViewPlanner implements ViewStages.Store {
  /** Changes with the way in which stages are laid out, so that an upgrade builds them anew. */
  private static final int STAGE_FORMAT = 1;

  /**
   * Spark's parser turns these into that day's constant, which the plan cannot tell from any other.
   */
  private static final Pattern RELATIVE_DATE =
      Pattern.compile(
          "(?i)\\b(DATE|TIMESTAMP(_[LN]TZ)?)\\s*['\"]\\s*(now|today|yesterday|tomorrow)\\b");

  private final Graph graph;
  private final TableSpec spec;
  private String definition = "";
  private int stages;

  ViewPlanner(Graph graph, TableSpec spec) {
    this.graph = graph;
    this.spec = spec.takingDeletes();
  }

  /** Plans a view of a user's query; gives nothing if there is a problem. */
  Optional<PipelineTable> plan(Query written, Dataset<Row> query) throws IOException {
    if (query.isStreaming()) {
      throw new AssertionError("Cannot plan a view of a stream: " + spec.name());
    }
    return attempt(
        query.schema(),
        () -> {
          Dataset<Row> fitted = spec.fit(query);
          List<String> texts = texts(written, query);
          if (Stream.concat(
                  texts.stream(),
                  spec.expectations().stream().map(expectation -> expectation.condition().value()))
              .anyMatch(RELATIVE_DATE.asPredicate())) {
            throw new RefusedException(
                "a date such as DATE 'today' would change without a refresh",
                "write current_date() or current_timestamp()");
          }
          define(texts, new TableQuery(query).tables());
          List<String> key = ViewKey.of(query, table -> graph.table(table).key().columns());
          boolean proven =
              !ViewKey.of(
                      fitted,
                      table ->
                          graph.table(table).key().proven()
                              ? graph.table(table).key().columns()
                              : List.of())
                  .isEmpty();
          ViewQuery rest = ViewQuery.of(ViewStages.cut(fitted, this));
          return finish(rest, rest.isIncremental(), new PipelineTable.Key(key, proven));
        });
  }

  /** Plans the view of an AUTO CDC flow's state. */
  Optional<PipelineTable> plan(AutoCdc cdc, PipelineTable state) throws IOException {
    ViewQuery plain = cdc.table(state.placeholder(), rows -> rows);
    return attempt(
        plain.unbound().schema(),
        () -> {
          define(
              List.of(cdc.describe(), cdc.columns().toString(), cdc.tracked().toString()),
              List.of(state.name()));
          boolean isPlain = spec.declaredColumns().isEmpty();
          // Declared types could change a key, by which the stored rows are found.
          ViewQuery view =
              isPlain
                  ? plain
                  : ViewQuery.of(spec.fit(plain.keepsGroups() ? keep(plain) : plain.unbound()));
          return finish(view, !view.keepsGroups(), new PipelineTable.Key(cdc.tableKey(), isPlain));
        });
  }

  private interface Planning {
    Optional<PipelineTable> run() throws IOException, AnalysisException;
  }

  private Optional<PipelineTable> attempt(StructType given, Planning planning) throws IOException {
    try {
      Columns.carried("", given);
      for (String name : spec.declaredColumns().fieldNames()) {
        if (Columns.find(given, name).isEmpty()) {
          throw new RefusedException(
              "it declares the column '" + name + "', which its query does not give",
              "columns match by name: select one AS " + name);
        }
      }
      return planning.run();
    } catch (AnalysisException e) {
      return graph.refuse(spec.name(), spec.subject(), Queries.message(e), null);
    } catch (RefusedException e) {
      return graph.refuse(spec.name(), spec.subject(), e.getMessage(), e.hint().orElse(null));
    }
  }

  /**
   * A row that is dropped is not stored, so only a query that gives each row once can drop it once.
   */
  private Optional<PipelineTable> finish(
      ViewQuery query, boolean givesRowsOnce, PipelineTable.Key key) throws IOException {
    List<String> dropping =
        spec.expectations().stream()
            .filter(expectation -> expectation.action() == Expectation.Action.DROP)
            .map(expectation -> withParameters(expectation.condition().value()))
            .toList();
    ViewQuery last = dropping.isEmpty() || givesRowsOnce ? query : ViewQuery.of(keep(query));
    return spec.plan(
        graph,
        List.of(draft(spec, last, hash(List.of(definition, dropping.toString())))),
        key,
        List.of());
  }

  @Override
  public boolean canKeep(StructType columns) {
    try {
      return DataType.equalsIgnoreNullability(Columns.carried("", columns), columns)
          && !columns.existsRecursively(
              type ->
                  Kind.of(type) == Kind.DAY_TIME_INTERVAL
                      || Kind.of(type) == Kind.YEAR_MONTH_INTERVAL
                      || type.equals(new StructType()));
    } catch (RefusedException e) {
      return false;
    }
  }

  @Override
  public Dataset<Row> keep(ViewQuery stage) {
    TableSpec hidden =
        TableSpec.named(spec.owner(), Hidden.stage(spec.name().value(), definition, ++stages))
            .takingDeletes();
    try {
      return hidden
          .plan(graph, List.of(draft(hidden, stage, definition)), PipelineTable.Key.NONE, List.of())
          .orElseThrow(() -> new RefusedException("a step of its query cannot be stored", null))
          .placeholder();
    } catch (IOException e) {
      throw Failure.unchecked(e);
    }
  }

  private Draft draft(TableSpec table, ViewQuery query, String hash) {
    return new Draft(
        table.name(),
        spec.subject(),
        query.unbound().schema(),
        (columns, folder) ->
            Optional.of(
                new Feeding(
                    List.of(),
                    graph.tables(query.tables()),
                    Output.ROWS,
                    new Work.Refresh(query, hash))));
  }

  private List<String> texts(Query own, Dataset<Row> query) {
    Set<String> read = Queries.viewsIn(query);
    return Stream.concat(
            Stream.of(own),
            graph.workspace().declarations().pipeline().views().stream()
                .filter(view -> read.contains(view.name().key()))
                .sorted(Comparator.comparing(view -> view.name().key()))
                .map(ViewDefinition::query))
        .map(
            part ->
                part.code().isPresent()
                    ? Queries.spell(query)
                    : withParameters(part.text().value()))
        .toList();
  }

  private String withParameters(String sql) {
    Map<String, String> used = new TreeMap<>(graph.workspace().parameters());
    used.keySet().removeIf(name -> !sql.contains(name));
    return sql + used;
  }

  private void define(List<String> texts, List<String> tables) {
    List<String> parts = new ArrayList<>(texts);
    tables.forEach(table -> parts.add(table + graph.table(table).columns().json()));
    parts.add(STAGE_FORMAT + spec.declaredColumns().json() + graph.workspace().querySettings());
    definition = hash(parts);
  }

  private static String hash(List<String> parts) {
    return UUID.nameUUIDFromBytes(String.join("\0", parts).getBytes(UTF_8))
        .toString()
        .replace("-", "");
  }
}
