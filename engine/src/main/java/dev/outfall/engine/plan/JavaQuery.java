package dev.outfall.engine.plan;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.Place;
import dev.outfall.api.RefusedException;
import dev.outfall.api.model.DatasetQuery;
import dev.outfall.api.model.Query;
import dev.outfall.api.model.Text;
import dev.outfall.engine.spark.Queries;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Calls a query that is written in Java.
 *
 * @param reader analyses the SQL that reads one of its inputs, and reports any problem with that
 */
record JavaQuery(
    SparkSession spark,
    String subject,
    Place place,
    Function<Text, Optional<Dataset<Row>>> reader,
    Consumer<Diagnostic> problems)
    implements DatasetQuery.Inputs {
  /** Ends the user's code over a problem that has been reported. */
  private static final class ReportedException extends RuntimeException {}

  /** Returns its rows in the pipeline's session; nothing if there is a problem. */
  Optional<Dataset<Row>> define(DatasetQuery code) {
    try {
      Dataset<Row> rows = code.define(this);
      return Optional.of(Queries.adopt(spark, requireNonNull(rows, "the query returned null")));
    } catch (ReportedException e) {
      return Optional.empty();
    } catch (RefusedException e) {
      return refuse(e.getMessage(), e.hint().orElse(null));
    } catch (Exception e) {
      return refuse(e instanceof SparkThrowable ? Queries.message(e) : e.toString(), null);
    }
  }

  @Override
  public Dataset<Row> stream(String name) {
    return read(name, true);
  }

  @Override
  public Dataset<Row> table(String name) {
    return read(name, false);
  }

  private Dataset<Row> read(String name, boolean asStream) {
    return reader
        .apply(Query.allOf(new Text(name, place), asStream).text())
        .orElseThrow(ReportedException::new)
        .as(name);
  }

  private Optional<Dataset<Row>> refuse(String message, @Nullable String hint) {
    problems.accept(new Diagnostic(place, subject + ": " + message, hint));
    return Optional.empty();
  }
}
