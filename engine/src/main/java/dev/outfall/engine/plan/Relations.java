package dev.outfall.engine.plan;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.Identifiers;
import dev.outfall.api.Place;
import dev.outfall.api.RefusedException;
import dev.outfall.api.Spelling;
import dev.outfall.api.model.Text;
import dev.outfall.api.model.ViewDefinition;
import dev.outfall.engine.spark.Queries;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.QueryContext;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The names that queries can read. Each is set up when a query first needs it, so statements may
 * come in any order and a problem is reported once, where it is.
 */
public final class Relations {
  /** Sets up something other than a view; gives nothing if it has reported a problem instead. */
  public interface Table {
    Optional<Dataset<Row>> open();
  }

  /** A variable with its name as group 1, or else a comment, in which one does no harm. */
  private static final Pattern VARIABLE =
      Pattern.compile("(?m)^\\s*--.*|\\$\\{([A-Za-z_][\\w.:]*)}");

  private final Workspace workspace;
  private final boolean streaming;
  private final Map<String, Table> tables = new LinkedHashMap<>();
  private final Consumer<Diagnostic> problems;
  private final Map<String, Boolean> usable = new HashMap<>();
  private final List<String> underWay = new ArrayList<>();

  public Relations(
      Workspace workspace,
      boolean streaming,
      Map<String, Table> given,
      Consumer<Diagnostic> problems) {
    this.workspace = workspace;
    this.streaming = streaming;
    this.problems = problems;
    tables.putAll(given);
    for (ViewDefinition view : workspace.declarations().pipeline().views()) {
      tables.putIfAbsent(
          view.name().key(), () -> analyze("view '" + view.name() + "'", view.query()));
    }
  }

  /** Sets up every name, so that the problems of unused ones are found too. */
  void defineAll() {
    tables.keySet().forEach(this::define);
  }

  /** Analyses a query; gives nothing if it, or anything that it reads, has a problem. */
  public Optional<Dataset<Row>> analyze(String subject, Text query) {
    Optional<MatchResult> variable =
        VARIABLE
            .matcher(query.value())
            .results()
            .filter(match -> match.group(1) != null)
            .findFirst();
    if (variable.isPresent()
        && query.place().text().startsWith(query.value(), query.place().start())) {
      problems.accept(
          new Diagnostic(
              query.place().narrow(variable.get().start(), variable.get().end()),
              subject + ": only options can hold ${...}",
              "write :"
                  + variable.get().group(1)
                  + " with no quotes, and pass --set; for the text itself, write '$' '{...}'"));
      return Optional.empty();
    }
    while (true) {
      try {
        return Optional.of(
            Queries.analyze(workspace.spark(), query.value(), workspace.parameters(), streaming));
      } catch (AnalysisException e) {
        Optional<String> missing = missingRelation(e);
        if (missing.isEmpty()) {
          problems.accept(describe(subject, query, e));
          return Optional.empty();
        }
        if (!supply(missing.get(), subject, place(query, e))) {
          return Optional.empty();
        }
      } catch (RefusedException e) {
        problems.accept(
            new Diagnostic(query.place(), subject + ": " + e.getMessage(), e.hint().orElse(null)));
        return Optional.empty();
      } catch (RuntimeException e) {
        // Analysis evaluates constants, and so meets errors that otherwise come when rows do.
        if (!(e instanceof SparkThrowable)) {
          throw e;
        }
        problems.accept(new Diagnostic(query.place(), subject + ": " + Queries.message(e), null));
        return Optional.empty();
      }
    }
  }

  private boolean supply(String name, String subject, Place place) {
    String key = name.toLowerCase(Locale.ROOT);
    if (underWay.contains(key)) {
      String cycle =
          String.join(" -> ", underWay.subList(underWay.indexOf(key), underWay.size()))
              + " -> "
              + key;
      problems.accept(new Diagnostic(place, "views read each other in a cycle: " + cycle, null));
      return false;
    }
    if (tables.containsKey(key) && !usable.getOrDefault(key, false)) {
      return define(key);
    }
    if (workspace.declarations().sinks().containsKey(key)) {
      problems.accept(
          new Diagnostic(
              place,
              subject + " reads '" + name + "', which is a sink",
              streaming
                  ? "read the source or view that feeds it"
                  : "this sink cannot be read back"));
    } else if (!workspace.declarations().isUnreadable(key)) {
      problems.accept(
          new Diagnostic(
              place,
              subject + " reads '" + name + "', which is not declared",
              tables.isEmpty()
                  ? "declare it with CREATE SOURCE"
                  : Spelling.hint(name, tables.keySet())));
    }
    return false;
  }

  private boolean define(String key) {
    if (!usable.containsKey(key)) {
      underWay.add(key);
      Optional<Dataset<Row>> relation = requireNonNull(tables.get(key)).open();
      underWay.remove(key);
      relation.ifPresent(rows -> rows.createOrReplaceTempView(Identifiers.quote(key)));
      usable.put(key, relation.isPresent());
    }
    return usable.getOrDefault(key, false);
  }

  private static Optional<String> missingRelation(AnalysisException error) {
    return Optional.ofNullable(error.getMessageParameters().get("relationName"))
        .filter(name -> "TABLE_OR_VIEW_NOT_FOUND".equals(error.getCondition()))
        .map(name -> name.replaceAll("^`|`$", "").replace("`.`", ".").replace("``", "`"));
  }

  private static Diagnostic describe(String subject, Text query, AnalysisException error) {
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
    if (condition.equals("UNBOUND_SQL_PARAMETER")) {
      return new Diagnostic(
          place,
          subject + " needs the parameter :" + details.get("name"),
          "pass --set " + details.get("name") + "=...");
    }
    return new Diagnostic(place, subject + ": " + Queries.message(error), null);
  }

  /** Finds the part of the pipeline's text that Spark means. It counts in code points. */
  private static Place place(Text query, AnalysisException error) {
    String sql = query.value();
    Place whole = query.place();
    if (!whole.text().startsWith(sql, whole.start())) {
      return whole;
    }
    int length = sql.codePointCount(0, sql.length());
    for (QueryContext context : error.getQueryContext()) {
      if (context.contextType() == org.apache.spark.QueryContextType.SQL
          && context.objectName().isEmpty()
          && context.stopIndex() < length
          && context.startIndex() >= 0
          && context.startIndex() <= context.stopIndex()) {
        return whole.narrow(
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
    return whole.narrow(start, word.lookingAt() ? word.end() : start);
  }
}
