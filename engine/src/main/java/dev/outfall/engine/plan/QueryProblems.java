package dev.outfall.engine.plan;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.Identifiers;
import dev.outfall.api.Place;
import dev.outfall.api.Spelling;
import dev.outfall.api.model.Text;
import dev.outfall.engine.spark.Queries;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.QueryContext;
import org.apache.spark.sql.AnalysisException;

/** Says what Spark found wrong with a query, and where in the pipeline's text. */
final class QueryProblems {
  private QueryProblems() {}

  static Optional<String> missingRelation(AnalysisException error) {
    return Optional.ofNullable(error.getMessageParameters().get("relationName"))
        .filter(name -> "TABLE_OR_VIEW_NOT_FOUND".equals(error.getCondition()))
        .map(name -> name.replaceAll("^`|`$", "").replace("`.`", ".").replace("``", "`"));
  }

  static Diagnostic describe(String subject, Text query, AnalysisException error) {
    Map<String, String> details = error.getMessageParameters();
    String condition = String.valueOf(error.getCondition());
    Place place = place(query, error);
    if (condition.equals("UNRESOLVED_COLUMN.WITH_SUGGESTION")) {
      // Spark lists the nearest first.
      List<String> near =
          Pattern.compile("`((?:[^`]|``)+)`(?=, |$)")
              .matcher(String.valueOf(details.get("proposal")))
              .results()
              .map(name -> name.group(1).replace("``", "`"))
              .toList();
      String wanted = String.valueOf(details.get("objectName")).replace("`", "");
      String hint =
          Spelling.nearest(wanted.substring(wanted.lastIndexOf('.') + 1), near)
              .map(
                  name ->
                      "did you mean "
                          + (name.matches("\\w+") ? "'" + name + "'" : Identifiers.quote(name))
                          + "?")
              .orElse("the nearest columns are " + details.get("proposal"));
      return new Diagnostic(place, subject + " has no column '" + wanted + "' to read", hint);
    }
    if (query.value().matches("(?is).*\\bFROM\\s+(TUMBLE|HOP)\\s*\\(.*")) {
      return new Diagnostic(
          place,
          subject + ": Spark has no TUMBLE or HOP",
          "write GROUP BY window(time, '10 minutes'), with the slide as a third argument");
    }
    if (condition.equals("UNBOUND_SQL_PARAMETER")) {
      return new Diagnostic(
          place,
          subject + " needs the parameter :" + details.get("name"),
          "pass --set " + details.get("name") + "=...");
    }
    return new Diagnostic(place, subject + ": " + Queries.message(error), null);
  }

  /** Finds the part of the pipeline's text that Spark means. It counts in code points. */
  static Place place(Text query, AnalysisException error) {
    String sql = query.value();
    Place whole = query.place();

    int length = sql.codePointCount(0, sql.length());
    for (QueryContext context : error.getQueryContext()) {
      if (context.contextType() == org.apache.spark.QueryContextType.SQL
          && context.objectName().isEmpty()
          && context.stopIndex() < length
          && context.startIndex() >= 0
          && context.startIndex() <= context.stopIndex()) {
        return query.locate(
            sql.offsetByCodePoints(0, context.startIndex()),
            sql.offsetByCodePoints(0, context.stopIndex() + 1));
      }
    }
    if (error.line().isEmpty() || error.startPosition().isEmpty()) {
      return whole;
    }
    int lineStart =
        Arrays.stream(sql.split("\n", -1))
            .limit((Integer) error.line().get() - 1L)
            .mapToInt(line -> line.length() + 1)
            .sum();
    int start =
        sql.offsetByCodePoints(
            0,
            Math.min(
                length,
                sql.codePointCount(0, Math.min(sql.length(), lineStart))
                    + (Integer) error.startPosition().get()));
    Matcher word = Pattern.compile("\\w+|.?").matcher(sql).region(start, sql.length());
    return query.locate(start, word.lookingAt() ? word.end() : start);
  }
}
