package dev.outfall.engine.plan;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.Identifiers;
import dev.outfall.api.Place;
import dev.outfall.api.RefusedException;
import dev.outfall.api.Spelling;
import dev.outfall.api.model.Query;
import dev.outfall.api.model.Text;
import dev.outfall.api.model.ViewDefinition;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.spark.ForeignStreams;
import dev.outfall.engine.spark.Queries;
import dev.outfall.engine.storage.Hidden;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The names that queries can read. Each is set up when a query first needs it, so statements may
 * come in any order and a problem is reported once, where it is.
 */
final class Relations {
  /** How a query reads its input. */
  enum Scope {
    /** A source is a stream, and so is a table after the word STREAM. */
    STREAMS,
    /** All is read whole. */
    WHOLE
  }

  /** Sets up everything other than views. */
  interface Resolver {
    Set<String> names();

    /**
     * Returns what a name stands for; nothing if a problem was reported instead.
     *
     * @param asStream whether it follows the word STREAM
     * @throws RefusedException if it cannot be read in that way
     */
    Optional<Dataset<Row>> open(Relations relations, String name, Scope scope, boolean asStream)
        throws IOException;
  }

  private record Use(String view, Scope scope) {}

  /** Ends the name under which Spark looks for {@code STREAM name}. */
  private static final String STREAM = Hidden.SEPARATOR + "stream";

  /** A variable with its name as group 1, or else a comment, in which one does no harm. */
  private static final Pattern VARIABLE =
      Pattern.compile("(?m)^\\s*--.*|\\$\\{([A-Za-z_][\\w.:]*)}");

  private final Workspace workspace;
  private final Resolver resolver;
  private final Consumer<Diagnostic> problems;
  private final Map<String, ViewDefinition> views = new LinkedHashMap<>();
  private final Map<Use, Optional<Dataset<Row>>> analyzed = new HashMap<>();
  private final List<String> underWay = new ArrayList<>();

  Relations(Workspace workspace, Resolver resolver, Consumer<Diagnostic> problems) {
    this.workspace = workspace;
    this.resolver = resolver;
    this.problems = problems;
    workspace
        .declarations()
        .pipeline()
        .views()
        .forEach(view -> views.putIfAbsent(view.name().key(), view));
  }

  /** Sets up every name, so that the problems of unused ones are found too. */
  void defineAll() {
    declaredNames().forEach(name -> open(name, Scope.STREAMS, false));
    views.keySet().stream()
        .filter(view -> !analyzed.containsKey(new Use(view, Scope.WHOLE)))
        .forEach(view -> open(view, Scope.STREAMS, false));
  }

  private Stream<String> declaredNames() {
    return resolver.names().stream().filter(name -> !name.equals(Declarations.DEAD_LETTERS));
  }

  /** Analyses a query; gives nothing if it, or anything that it reads, has a problem. */
  Optional<Dataset<Row>> analyze(String subject, Query query, Scope scope) {
    Optional<Dataset<Row>> rows =
        query.code().isPresent()
            ? new JavaQuery(
                    workspace.spark(),
                    subject,
                    query.text().place(),
                    sql -> analyze(subject, sql, scope),
                    problems)
                .define(query.code().get())
            : analyze(subject, query.text(), scope);
    if (rows.filter(ForeignStreams::areIn).isPresent()) {
      problems.accept(
          new Diagnostic(
              query.text().place(),
              subject + " reads a stream that is none of the pipeline's",
              "declare it as a source; connector = 'spark' reads any format that Spark has"));
      return Optional.empty();
    }
    return rows;
  }

  private Optional<Dataset<Row>> analyze(String subject, Text query, Scope scope) {
    Optional<MatchResult> variable =
        VARIABLE
            .matcher(query.value())
            .results()
            .filter(match -> match.group(1) != null)
            .findFirst();
    if (variable.isPresent()) {
      problems.accept(
          new Diagnostic(
              query.locate(variable.get().start(), variable.get().end()),
              subject + ": only options can hold ${...}",
              "write :"
                  + variable.get().group(1)
                  + " with no quotes, and pass --set; for the text itself, write '$' '{...}'"));
      return Optional.empty();
    }
    Map<String, Dataset<Row>> supplied = new HashMap<>();
    while (true) {
      try {
        return Optional.of(analyze(query.value(), scope, supplied));
      } catch (AnalysisException e) {
        Optional<String> missing = QueryProblems.missingRelation(e);
        if (missing.isEmpty()) {
          problems.accept(QueryProblems.describe(subject, query, e));
          return Optional.empty();
        }
        String name = missing.get().toLowerCase(Locale.ROOT);
        Place place = QueryProblems.place(query, e);
        Optional<Dataset<Row>> relation =
            supplied.containsKey(name)
                ? unknown(missing.get(), subject, place)
                : supply(missing.get(), subject, place, scope);
        if (relation.isEmpty()) {
          return Optional.empty();
        }
        supplied.put(name, relation.get());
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

  /**
   * One name can mean different things to two queries, so Spark knows it only while it analyses
   * one.
   */
  private Dataset<Row> analyze(String sql, Scope scope, Map<String, Dataset<Row>> supplied)
      throws AnalysisException {
    try {
      supplied.forEach((name, rows) -> rows.createOrReplaceTempView(Identifiers.quote(name)));
      return Queries.analyze(
          workspace.spark(),
          sql,
          workspace.parameters(),
          name ->
              resolver.names().contains(name.toLowerCase(Locale.ROOT))
                  ? Optional.of(name + STREAM)
                  : Optional.of(name).filter(unused -> scope == Scope.WHOLE));
    } finally {
      supplied.keySet().forEach(workspace.spark().catalog()::dropTempView);
    }
  }

  private Optional<Dataset<Row>> supply(String name, String subject, Place place, Scope scope) {
    boolean asStream = name.endsWith(STREAM);
    String key = (asStream ? Hidden.owner(name) : name).toLowerCase(Locale.ROOT);
    if (underWay.contains(key)) {
      String cycle =
          String.join(" -> ", underWay.subList(underWay.indexOf(key), underWay.size()))
              + " -> "
              + key;
      problems.accept(new Diagnostic(place, "queries read each other in a cycle: " + cycle, null));
      return Optional.empty();
    }
    try {
      return resolver.names().contains(key) || views.containsKey(key)
          ? open(key, scope, asStream)
          : unknown(name, subject, place);
    } catch (RefusedException e) {
      problems.accept(
          new Diagnostic(place, subject + ": " + e.getMessage(), e.hint().orElse(null)));
      return Optional.empty();
    }
  }

  private Optional<Dataset<Row>> unknown(String name, String subject, Place place) {
    String key = name.toLowerCase(Locale.ROOT);
    List<String> known = Stream.concat(resolver.names().stream(), views.keySet().stream()).toList();
    if (workspace.declarations().sinks().containsKey(key)) {
      problems.accept(
          new Diagnostic(
              place,
              subject + " reads '" + name + "', which is a sink",
              "read the source or view that feeds it"));
    } else if (!workspace.declarations().isUnreadable(key)) {
      problems.accept(
          new Diagnostic(
              place,
              subject + " reads '" + name + "', which is not declared",
              views.isEmpty() && declaredNames().findAny().isEmpty()
                  ? "declare it with CREATE SOURCE"
                  : Spelling.hint(name, known)));
    }
    return Optional.empty();
  }

  private Optional<Dataset<Row>> open(String key, Scope scope, boolean asStream) {
    underWay.add(key);
    try {
      if (resolver.names().contains(key)) {
        return resolver.open(this, key, scope, asStream);
      }
      Use use = new Use(key, scope);
      if (!analyzed.containsKey(use)) {
        ViewDefinition view = requireNonNull(views.get(key));
        analyzed.put(use, analyze("view '" + view.name() + "'", view.query(), scope));
      }
      return requireNonNull(analyzed.get(use));
    } catch (IOException e) {
      throw Failure.unchecked(e);
    } finally {
      underWay.remove(key);
    }
  }
}
