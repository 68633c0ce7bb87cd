package dev.outfall.language;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.Identifiers;
import dev.outfall.api.Place;
import dev.outfall.api.model.ColumnDefinition;
import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.model.Pipeline;
import dev.outfall.api.model.Setting;
import dev.outfall.api.model.SinkDefinition;
import dev.outfall.api.model.SourceDefinition;
import dev.outfall.api.model.Text;
import dev.outfall.api.model.ViewDefinition;
import dev.outfall.api.model.WatermarkDefinition;
import dev.outfall.language.grammar.StatementsParser.ColumnContext;
import dev.outfall.language.grammar.StatementsParser.ElementContext;
import dev.outfall.language.grammar.StatementsParser.EncodingContext;
import dev.outfall.language.grammar.StatementsParser.FlowContext;
import dev.outfall.language.grammar.StatementsParser.OptionListContext;
import dev.outfall.language.grammar.StatementsParser.SetContext;
import dev.outfall.language.grammar.StatementsParser.SinkContext;
import dev.outfall.language.grammar.StatementsParser.SourceContext;
import dev.outfall.language.grammar.StatementsParser.StatementContext;
import dev.outfall.language.grammar.StatementsParser.ViewContext;
import dev.outfall.language.grammar.StatementsParser.WatermarkContext;
import dev.outfall.language.grammar.StatementsParser.WithOptionsContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.antlr.v4.runtime.Token;

/** Collects the statements of a pipeline's files into the model. */
final class ModelBuilder {
  private final List<Setting> settings = new ArrayList<>();
  private final List<SourceDefinition> sources = new ArrayList<>();
  private final List<ViewDefinition> views = new ArrayList<>();
  private final List<SinkDefinition> sinks = new ArrayList<>();
  private final List<FlowDefinition> flows = new ArrayList<>();
  private final List<Text> unreadable = new ArrayList<>();
  private final List<Diagnostic> problems = new ArrayList<>();

  void add(String fileName, String sql) {
    SqlFile file = new SqlFile(fileName, sql);
    for (List<Token> tokens : file.statements(problems::add)) {
      StatementParser parser = new StatementParser(file, tokens);
      parser
          .parse(problems::add)
          .ifPresentOrElse(
              statement -> add(file, statement),
              () -> parser.declaredName().ifPresent(unreadable::add));
    }
  }

  Pipeline build(Path folder) {
    return new Pipeline(
        folder,
        List.copyOf(settings),
        List.copyOf(sources),
        List.copyOf(views),
        List.copyOf(sinks),
        List.copyOf(flows),
        List.copyOf(unreadable),
        List.copyOf(problems));
  }

  private void add(SqlFile file, StatementContext statement) {
    if (statement instanceof SourceContext source) {
      addSource(file, source);
    } else if (statement instanceof ViewContext view) {
      views.add(new ViewDefinition(file.unquoted(view.name()), file.verbatim(view.query())));
    } else if (statement instanceof SinkContext sink) {
      addSink(file, sink);
    } else if (statement instanceof FlowContext flow) {
      flows.add(
          new FlowDefinition(
              file.unquoted(flow.name(0)),
              file.unquoted(flow.name(1)),
              file.verbatim(flow.query())));
    } else if (statement instanceof SetContext set) {
      settings.add(new Setting(file.unquoted(set.key()), file.unquoted(set.query())));
    }
  }

  private void addSource(SqlFile file, SourceContext source) {
    List<ColumnDefinition> columns = new ArrayList<>();
    Optional<WatermarkDefinition> watermark = Optional.empty();
    for (ElementContext element : source.element()) {
      if (element.column() != null) {
        columns.add(column(file, element.column()));
      } else if (watermark.isEmpty()) {
        watermark = Optional.of(watermark(file, element.watermark()));
      } else {
        problems.add(
            new Diagnostic(
                file.verbatim(element).place(), "a source can have only one watermark", null));
      }
    }
    sources.add(
        new SourceDefinition(
            file.unquoted(source.name()),
            List.copyOf(columns),
            watermark,
            options(file, source.withOptions())));
  }

  private WatermarkDefinition watermark(SqlFile file, WatermarkContext watermark) {
    Text column = file.unquoted(watermark.name(0));
    Text repeated = file.unquoted(watermark.name(1));
    if (!repeated.key().equals(column.key())) {
      problems.add(
          new Diagnostic(
              repeated.place(),
              "a watermark for '" + column + "' must follow that column",
              StatementParser.WATERMARK_SHAPE));
    }
    return new WatermarkDefinition(
        column,
        watermark.delay() == null
            ? new Text("INTERVAL 0 SECONDS", repeated.place())
            : file.verbatim(watermark.delay()));
  }

  private void addSink(SqlFile file, SinkContext sink) {
    Text name = file.unquoted(sink.name());
    List<Setting> options = new ArrayList<>(options(file, sink.withOptions()));
    if (sink.emit() != null) {
      Place place = file.verbatim(sink.emit()).place();
      options.add(new Setting(new Text("output_mode", place), new Text("append", place)));
    }
    sinks.add(new SinkDefinition(name, List.copyOf(options)));
    if (sink.relation() != null) {
      Text relation = file.unquoted(sink.relation().name());
      String query = "SELECT * FROM " + Identifiers.quote(relation.value());
      flows.add(new FlowDefinition(name, name, new Text(query, relation.place())));
    } else if (sink.sinkQuery() != null) {
      flows.add(new FlowDefinition(name, name, file.verbatim(sink.sinkQuery())));
    }
  }

  private static ColumnDefinition column(SqlFile file, ColumnContext column) {
    return new ColumnDefinition(
        file.unquoted(column.name()), file.verbatim(column.type()), column.NOT() == null);
  }

  private static List<Setting> options(SqlFile file, WithOptionsContext clause) {
    List<Setting> options = new ArrayList<>(options(file, clause.optionList()));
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
        options.addAll(options(file, encoding.optionList()));
      }
    }
    return List.copyOf(options);
  }

  private static List<Setting> options(SqlFile file, OptionListContext list) {
    return list.option().stream()
        .map(option -> new Setting(file.unquoted(option.key()), file.unquoted(option.value())))
        .toList();
  }
}
