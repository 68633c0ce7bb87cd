package dev.outfall.language;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.model.Query;
import dev.outfall.api.model.Text;
import dev.outfall.language.grammar.StatementsParser.AutoCdcContext;
import dev.outfall.language.grammar.StatementsParser.ChoiceContext;
import dev.outfall.language.grammar.StatementsParser.FlowContext;
import dev.outfall.language.grammar.StatementsParser.InsertContext;
import dev.outfall.language.grammar.StatementsParser.RelationContext;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns what feeds a table or sink into the model. */
record FlowStatements(SqlFile file, Consumer<Diagnostic> problems) {
  FlowDefinition flow(FlowContext flow) {
    Text name = file.unquoted(flow.name());
    InsertContext insert = flow.insert();
    return insert == null
        ? autoCdc(name, flow.autoCdc())
        : new FlowDefinition(
            name,
            file.unquoted(insert.name()),
            Query.sql(file.verbatim(insert.query())),
            insert.ONCE() == null ? new FlowDefinition.Insert() : new FlowDefinition.InsertOnce());
  }

  /** Returns the flow of a sink that is declared with FROM. */
  FlowDefinition from(Text sink, RelationContext relation) {
    boolean stream = relation.STREAM() != null;
    return new FlowDefinition(
        sink,
        sink,
        selectAll(relation, stream),
        stream
            ? new FlowDefinition.Insert()
            : new FlowDefinition.From(file.unquoted(relation.name())));
  }

  private Query selectAll(RelationContext relation, boolean stream) {
    return Query.allOf(file.unquoted(relation.name()), stream);
  }

  private FlowDefinition autoCdc(Text name, AutoCdcContext cdc) {
    String type = cdc.WORD() == null ? "1" : cdc.WORD().getText();
    if (!type.matches("[12]")) {
      problems.accept(
          new Diagnostic(
              file.place(cdc.WORD().getSymbol()),
              "there is no SCD type " + type,
              "write 1 for the latest rows, or 2 for their history"));
    } else if (cdc.tracked != null && type.equals("1")) {
      problems.accept(
          new Diagnostic(
              file.place(cdc.TRACK().getSymbol()),
              "SCD type 1 keeps no history",
              "add STORED AS SCD TYPE 2 before this"));
    }
    return new FlowDefinition(
        name,
        file.unquoted(cdc.name()),
        cdc.relation() == null
            ? Query.sql(file.verbatim(cdc.group()))
            : selectAll(cdc.relation(), true),
        new FlowDefinition.AutoCdc(
            new Clauses(file).names(cdc.names().name()),
            cdc.IGNORE() != null,
            Optional.ofNullable(cdc.deletion).map(file::verbatim),
            file.verbatim(cdc.sequence),
            choice(cdc.kept),
            type.equals("2") ? Optional.of(choice(cdc.tracked)) : Optional.empty()));
  }

  private FlowDefinition.ColumnChoice choice(@Nullable ChoiceContext choice) {
    return choice == null
        ? FlowDefinition.ColumnChoice.ALL
        : new FlowDefinition.ColumnChoice(
            new Clauses(file).names(choice.names() == null ? choice.name() : choice.names().name()),
            choice.STAR() != null);
  }
}
