package dev.outfall.language;

import dev.outfall.api.model.ColumnDefinition;
import dev.outfall.api.model.Expectation;
import dev.outfall.api.model.Setting;
import dev.outfall.api.model.Text;
import dev.outfall.language.grammar.StatementsParser.ColumnContext;
import dev.outfall.language.grammar.StatementsParser.EncodingContext;
import dev.outfall.language.grammar.StatementsParser.ExpectationContext;
import dev.outfall.language.grammar.StatementsParser.NameContext;
import dev.outfall.language.grammar.StatementsParser.OptionListContext;
import dev.outfall.language.grammar.StatementsParser.WithOptionsContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Turns the parts that several kinds of statement share into the model. */
record Clauses(SqlFile file) {
  ColumnDefinition column(ColumnContext column) {
    return new ColumnDefinition(
        file.unquoted(column.name()),
        file.verbatim(column.type()),
        column.NOT() == null,
        Optional.ofNullable(column.STRING())
            .map(comment -> file.unquoted(comment.getSymbol()).value()));
  }

  Expectation expectation(ExpectationContext expectation) {
    return new Expectation(
        file.unquoted(expectation.name()),
        file.verbatim(expectation.condition()),
        expectation.DROP() != null
            ? Expectation.Action.DROP
            : expectation.FAIL() != null ? Expectation.Action.FAIL : Expectation.Action.KEEP);
  }

  List<Text> names(List<NameContext> names) {
    return names.stream().map(file::unquoted).toList();
  }

  List<Setting> options(WithOptionsContext clause) {
    List<Setting> options = new ArrayList<>(options(clause.optionList()));
    EncodingContext encoding = clause.encoding();
    if (encoding != null) {
      options.add(
          new Setting(
              new Text("type", file.place(encoding.FORMAT().getSymbol())),
              file.unquoted(encoding.name(0))));
      options.add(
          new Setting(
              new Text("format", file.place(encoding.ENCODE().getSymbol())),
              file.unquoted(encoding.name(1))));
      if (encoding.optionList() != null) {
        options.addAll(options(encoding.optionList()));
      }
    }
    return List.copyOf(options);
  }

  List<Setting> options(OptionListContext list) {
    return list.option().stream()
        .map(option -> new Setting(file.unquoted(option.key()), file.unquoted(option.value())))
        .toList();
  }
}
