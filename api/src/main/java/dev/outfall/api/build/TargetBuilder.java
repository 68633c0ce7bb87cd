package dev.outfall.api.build;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.model.DatasetQuery;
import dev.outfall.api.model.Expectation;
import dev.outfall.api.model.Query;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * What tables and sinks share. An expectation's condition is Spark SQL, and a row meets it only if
 * it is true.
 *
 * @param <B> the builder itself
 */
public abstract sealed class TargetBuilder<B extends TargetBuilder<B>> extends DeclarationBuilder<B>
    permits TableBuilder, SinkBuilder {
  final List<Expectation> expectations = new ArrayList<>();

  final List<Diagnostic> problems = new ArrayList<>();
  private boolean isFed;

  TargetBuilder(String name) {
    super(name);
  }

  /** Counts the rows that do not meet a condition, and keeps them. */
  public final B expect(String expectation, String condition) {
    return add(expectation, condition, Expectation.Action.KEEP);
  }

  /** Sends those rows to the dead letters. */
  public final B expectOrDrop(String expectation, String condition) {
    return add(expectation, condition, Expectation.Action.DROP);
  }

  /** Stops the run at the first of those rows. */
  public final B expectOrFail(String expectation, String condition) {
    return add(expectation, condition, Expectation.Action.FAIL);
  }

  /** Gives it a query of its own. */
  public final B as(String sql) {
    return as(claim(CallSite.sql(sql)));
  }

  public final B as(DatasetQuery query) {
    return as(claim(CallSite.code(query)));
  }

  public final B as(Dataset<Row> rows) {
    return as(new DatasetQuery.Given(rows));
  }

  abstract B as(Query query);

  /** Reports a second query, which would otherwise replace the first without a word. */
  final Query claim(Query query) {
    if (isFed) {
      problems.add(
          new Diagnostic(
              query.text().place(),
              "'" + name + "' already has a query",
              "call from(...) or as(...) once, and add further flows with appendFlow(...)"));
    }
    isFed = true;
    return query;
  }

  private B add(String expectation, String condition, Expectation.Action action) {
    expectations.add(new Expectation(CallSite.text(expectation), CallSite.text(condition), action));
    return self();
  }
}
