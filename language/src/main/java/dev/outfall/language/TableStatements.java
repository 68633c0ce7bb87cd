package dev.outfall.language;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.model.ColumnDefinition;
import dev.outfall.api.model.Expectation;
import dev.outfall.api.model.Query;
import dev.outfall.api.model.TableDefinition;
import dev.outfall.language.grammar.StatementsLexer;
import dev.outfall.language.grammar.StatementsParser.ClauseContext;
import dev.outfall.language.grammar.StatementsParser.TableElementContext;
import dev.outfall.language.grammar.StatementsParser.TableHeadContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** Turns the declaration of a streaming table or materialized view into the model. */
record TableStatements(SqlFile file, Consumer<Diagnostic> problems) {
  TableDefinition table(TableHeadContext head, Optional<Query> viewQuery) {
    Clauses parts = new Clauses(file);
    List<ColumnDefinition> columns = new ArrayList<>();
    List<Expectation> expectations = new ArrayList<>();
    for (TableElementContext element : head.tableElement()) {
      if (element.expectation() != null) {
        expectations.add(parts.expectation(element.expectation()));
      } else if (element.column().name().CONSTRAINT() != null) {
        problems.accept(
            new Diagnostic(
                file.verbatim(element).place(),
                "this constraint cannot be read",
                StatementParser.EXPECTATION_SHAPE));
      } else {
        columns.add(parts.column(element.column()));
      }
    }
    Map<Integer, ClauseContext> clauses = new HashMap<>();
    for (ClauseContext clause : head.clause()) {
      if (clauses.putIfAbsent(clause.getStart().getType(), clause) != null) {
        problems.accept(
            new Diagnostic(
                file.place(clause.getStart()), "this clause is given twice", "keep one of them"));
      }
      if (clause.USING() != null && !file.unquoted(clause.name()).key().equals("delta")) {
        problems.accept(
            new Diagnostic(
                file.verbatim(clause).place(),
                "a pipeline's own tables are Delta tables",
                "remove the clause; a sink writes other formats"));
      }
    }
    IntFunction<Optional<ClauseContext>> find =
        keyword -> Optional.ofNullable(clauses.get(keyword));
    return new TableDefinition(
        file.unquoted(head.name()),
        viewQuery,
        List.copyOf(columns),
        List.copyOf(expectations),
        find.apply(StatementsLexer.PARTITIONED)
            .map(clause -> parts.names(clause.names().name()))
            .orElse(List.of()),
        find.apply(StatementsLexer.CLUSTER)
            .map(clause -> parts.names(clause.names().name()))
            .orElse(List.of()),
        find.apply(StatementsLexer.COMMENT)
            .map(clause -> file.unquoted(clause.STRING().getSymbol()).value()),
        find.apply(StatementsLexer.TBLPROPERTIES)
            .map(clause -> parts.options(clause.optionList()))
            .orElse(List.of()),
        find.apply(StatementsLexer.WITH)
            .map(clause -> parts.options(clause.optionList()))
            .orElse(List.of()));
  }
}
