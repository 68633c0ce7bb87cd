package dev.outfall.language;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.Identifiers;
import dev.outfall.api.Place;
import dev.outfall.api.model.ColumnDefinition;
import dev.outfall.api.model.Expectation;
import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.model.Pipeline;
import dev.outfall.api.model.Query;
import dev.outfall.api.model.Setting;
import dev.outfall.api.model.SinkDefinition;
import dev.outfall.api.model.SourceDefinition;
import dev.outfall.api.model.TableDefinition;
import dev.outfall.api.model.Text;
import dev.outfall.api.model.ViewDefinition;
import dev.outfall.api.model.WatermarkDefinition;
import dev.outfall.language.grammar.StatementsParser.ElementContext;
import dev.outfall.language.grammar.StatementsParser.FlowContext;
import dev.outfall.language.grammar.StatementsParser.MaterializedViewContext;
import dev.outfall.language.grammar.StatementsParser.SetContext;
import dev.outfall.language.grammar.StatementsParser.SinkContext;
import dev.outfall.language.grammar.StatementsParser.SourceContext;
import dev.outfall.language.grammar.StatementsParser.StatementContext;
import dev.outfall.language.grammar.StatementsParser.StreamingTableContext;
import dev.outfall.language.grammar.StatementsParser.ViewContext;
import dev.outfall.language.grammar.StatementsParser.WatermarkContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.Token;

/** Collects the statements of a pipeline's files into the model. */
final class ModelBuilder {
  private final List<Setting> settings = new ArrayList<>();
  private final List<SourceDefinition> sources = new ArrayList<>();
  private final List<ViewDefinition> views = new ArrayList<>();
  private final List<TableDefinition> tables = new ArrayList<>();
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
        List.copyOf(tables),
        List.copyOf(sinks),
        List.copyOf(flows),
        List.copyOf(unreadable),
        List.copyOf(problems));
  }

  private void add(SqlFile file, StatementContext statement) {
    if (statement instanceof SourceContext source) {
      addSource(file, source);
    } else if (statement instanceof ViewContext view) {
      addView(file, view);
    } else if (statement instanceof SinkContext sink) {
      addSink(file, sink);
    } else if (statement instanceof StreamingTableContext table) {
      TableDefinition declared =
          new TableStatements(file, problems::add).table(table.tableHead(), Optional.empty());
      tables.add(declared);
      if (table.query() != null) {
        flows.add(
            new FlowDefinition(
                declared.name(),
                declared.name(),
                Query.sql(file.verbatim(table.query())),
                new FlowDefinition.Insert()));
      }
    } else if (statement instanceof MaterializedViewContext view) {
      tables.add(
          new TableStatements(file, problems::add)
              .table(view.tableHead(), Optional.of(Query.sql(file.verbatim(view.query())))));
    } else if (statement instanceof FlowContext flow) {
      flows.add(new FlowStatements(file, problems::add).flow(flow));
    } else if (statement instanceof SetContext set) {
      settings.add(new Setting(file.unquoted(set.key()), file.unquoted(set.query())));
    }
  }

  private void addView(SqlFile file, ViewContext view) {
    Text query = file.verbatim(view.query());
    String columns =
        view.viewHead().viewColumn().stream()
            .map(column -> Identifiers.quote(file.unquoted(column.name()).value()))
            .collect(Collectors.joining(", "));
    views.add(
        new ViewDefinition(
            file.unquoted(view.viewHead().name()),
            Query.sql(
                columns.isEmpty()
                    ? query
                    : new Text(
                        "SELECT * FROM (" + query.value() + "\n) AS renamed(" + columns + ")",
                        query.place()))));
  }

  private void addSource(SqlFile file, SourceContext source) {
    List<ColumnDefinition> columns = new ArrayList<>();
    Optional<WatermarkDefinition> watermark = Optional.empty();
    for (ElementContext element : source.element()) {
      if (element.column() != null) {
        columns.add(new Clauses(file).column(element.column()));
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
            new Clauses(file).options(source.withOptions())));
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
    Clauses clauses = new Clauses(file);
    List<Setting> options = new ArrayList<>(clauses.options(sink.withOptions()));
    if (sink.emit() != null) {
      Place place = file.verbatim(sink.emit()).place();
      options.add(new Setting(new Text("output_mode", place), new Text("append", place)));
    }
    List<Expectation> expectations =
        sink.expectations() == null
            ? List.of()
            : sink.expectations().expectation().stream().map(clauses::expectation).toList();
    sinks.add(new SinkDefinition(name, expectations, List.copyOf(options)));
    if (sink.relation() != null) {
      flows.add(new FlowStatements(file, problems::add).from(name, sink.relation()));
    } else if (sink.sinkQuery() != null) {
      flows.add(
          new FlowDefinition(
              name, name, Query.sql(file.verbatim(sink.sinkQuery())), new FlowDefinition.Insert()));
    }
  }
}
