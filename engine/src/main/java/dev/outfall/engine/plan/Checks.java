package dev.outfall.engine.plan;

import dev.outfall.api.RefusedException;
import dev.outfall.api.model.Expectation;
import dev.outfall.api.model.Text;
import dev.outfall.engine.spark.Check;
import dev.outfall.engine.spark.Frames;
import dev.outfall.engine.spark.Queries;
import dev.outfall.engine.spark.TableQuery;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Makes expectations ready for rows with these columns, and reports those that are wrong. */
record Checks(Graph graph, String subject, StructType columns) {
  /** Returns a table's expectations, with those that its columns imply. */
  List<Check> of(TableSpec table) {
    List<Check> checks = new ArrayList<>(of(table.expectations(), table.layout().takesDeletes()));
    for (StructField column : table.declaredColumns().fields()) {
      if (!column.nullable()) {
        checks.add(
            Check.implied(
                Frames.column(column.name()).isNotNull(),
                Expectation.Action.FAIL,
                "column '" + column.name() + "' is NOT NULL, but has no value",
                "nothing is lost: mend the row or the query, and run again"));
      }
    }
    for (String name : table.layout().partitionBy()) {
      if (Columns.find(columns, name)
          .filter(column -> column.dataType() instanceof StringType)
          .isPresent()) {
        checks.add(
            Check.implied(
                functions.not(Frames.column(name).eqNullSafe("")),
                Expectation.Action.FAIL,
                "its partition column '"
                    + name
                    + "' is an empty string, which would read back as null",
                "nothing is lost: select nullif(" + name + ", '') in its place, and run again"));
      }
    }
    return checks;
  }

  /**
   * Returns those that are sound.
   *
   * @param ofView whether rows are also deleted, and must then be judged as they were when they
   *     came
   */
  List<Check> of(List<Expectation> expectations, boolean ofView) {
    Set<String> names = new HashSet<>();
    List<Check> checks = new ArrayList<>();
    for (Expectation expectation : expectations) {
      if (!names.add(expectation.name().key())) {
        graph.refuse(
            expectation.name(),
            subject,
            "it has two expectations named '" + expectation.name() + "'",
            "rename one");
      }
      expression(
              expectation.condition(),
              (rows, condition) -> {
                TableQuery filtered = new TableQuery(rows.where(condition));
                Optional<String> varying = filtered.randomFunction().or(filtered::outsideInfluence);
                if (ofView
                    && expectation.action() == Expectation.Action.DROP
                    && varying.isPresent()) {
                  throw new RefusedException(
                      "with " + varying.get() + ", the rows to drop would change by themselves",
                      "put the condition in the query's WHERE");
                }
              })
          .ifPresent(condition -> checks.add(Check.of(expectation, condition)));
    }
    return checks;
  }

  /**
   * Reads an expression over one row; gives nothing if it has a problem.
   *
   * @param use puts it to use on rows with these columns, and throws if it is unfit
   */
  Optional<Column> expression(Text sql, BiConsumer<Dataset<Row>, Column> use) {
    try {
      Column expression =
          Queries.expression(graph.spark(), sql.value(), graph.workspace().parameters());
      use.accept(TableQuery.placeholder(graph.spark(), "rows", columns), expression);
      return Optional.of(expression);
    } catch (AnalysisException e) {
      if ("INVALID_WHERE_CONDITION".equals(e.getCondition())) {
        return graph.refuse(
            sql,
            subject,
            "only the row's own values can be used here",
            "compute the rest in the query, as a column");
      }
      graph.report(QueryProblems.describe(subject, sql, e));
      return Optional.empty();
    } catch (RefusedException e) {
      return graph.refuse(sql, subject, e.getMessage(), e.hint().orElse(null));
    }
  }
}
