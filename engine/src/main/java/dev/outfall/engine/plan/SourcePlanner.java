package dev.outfall.engine.plan;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.Identifiers;
import dev.outfall.api.Place;
import dev.outfall.api.RefusedException;
import dev.outfall.api.Spelling;
import dev.outfall.api.model.ColumnDefinition;
import dev.outfall.api.model.SourceDefinition;
import dev.outfall.api.model.Text;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.source.Source;
import dev.outfall.api.source.SourceConnector;
import dev.outfall.api.source.SourceContext;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.spark.Queries;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Sets up one source and settles its columns. */
final class SourcePlanner extends ConnectorContext implements SourceContext {
  private final SourceDefinition definition;
  private final Declared<SourceConnector> declared;
  private final Workspace workspace;
  private final Consumer<Diagnostic> problems;
  private final StructType columns;

  SourcePlanner(
      SourceDefinition definition,
      Declared<SourceConnector> declared,
      Workspace workspace,
      Consumer<Diagnostic> problems) {
    super(declared, workspace);
    this.definition = definition;
    this.declared = declared;
    this.workspace = workspace;
    this.problems = problems;
    declared.checked().problems().forEach(problems);
    columns = DeclaredColumns.read(spark(), declared.subject(), definition.columns(), problems);
  }

  /**
   * Returns the declared columns if all are sound: queries can be checked even if options are not.
   */
  @Override
  public Optional<StructType> declaredColumns() {
    return columns.nonEmpty() && columns.size() == definition.columns().size()
        ? Optional.of(columns)
        : Optional.empty();
  }

  /** Returns the declared columns, with those that a change event adds. */
  Optional<StructType> streamColumns() {
    return declaredColumns()
        .map(
            own ->
                mode() == Mode.DEBEZIUM
                    ? own.add(OPERATION, DataTypes.StringType).add(SEQUENCE, DataTypes.LongType)
                    : own);
  }

  @Override
  public Mode mode() {
    return options().get(CommonOptions.SOURCE_TYPE);
  }

  @Override
  public List<String> key() {
    return options().find(CommonOptions.SOURCE_KEY).orElse(List.of()).stream()
        .flatMap(name -> Columns.find(columns, name).stream())
        .map(StructField::name)
        .distinct()
        .toList();
  }

  private void checkChangeEvents(SourceConnector connector) {
    List<String> written = options().find(CommonOptions.SOURCE_KEY).orElse(List.of());
    if (mode() != Mode.DEBEZIUM) {
      if (!written.isEmpty()) {
        refuse(
            CommonOptions.SOURCE_KEY,
            "primary_key is for change events",
            "add type = 'debezium', or remove primary_key");
      }
      return;
    }
    if (!connector.modes().contains(Mode.DEBEZIUM)) {
      throw new RefusedException(
          "the " + connector.name() + " connector cannot read change events", "remove type");
    } else if (columns.isEmpty()) {
      throw new RefusedException(
          "change events need declared columns",
          "list the changed table's columns: CREATE SOURCE name (id BIGINT, ...)");
    }
    Stream.of(OPERATION, SEQUENCE)
        .flatMap(name -> Columns.find(columns, name).stream())
        .forEach(
            column ->
                refuseColumn(column.name(), "every change event has it already", "leave it out"));
    written.stream()
        .filter(name -> Columns.find(columns, name).isEmpty())
        .forEach(
            name ->
                refuse(
                    CommonOptions.SOURCE_KEY,
                    "primary_key names '" + name + "', which is not one of its columns",
                    Spelling.hint(name, List.of(columns.fieldNames()))));
  }

  /**
   * Sets up the source.
   *
   * @param grown columns that a running flow found, to add to those inferred before
   */
  Optional<PlannedSource> plan(StructType grown) {
    if (!declared.isSound() || columns.size() != definition.columns().size()) {
      return Optional.empty();
    }
    SourceConnector connector = declared.connector().orElseThrow();
    return create(
            () -> {
              checkChangeEvents(connector);
              return connector.create(this);
            },
            problems)
        .flatMap(
            source -> {
              String identity = connector.name() + " " + source.identity();
              return streamColumns()
                  .or(() -> infer(source, identity, grown))
                  .map(
                      all ->
                          new PlannedSource(
                              name(),
                              identity,
                              (identity + all.json() + zone() + declared.checked().openValues())
                                  .hashCode(),
                              source,
                              all,
                              declaredColumns().isEmpty(),
                              declared.keepsDeadLetters()));
            });
  }

  /** Adds the declared watermark to the source's rows; gives nothing if it is wrong. */
  Optional<Dataset<Row>> withWatermark(Dataset<Row> rows) {
    if (definition.watermark().isEmpty()) {
      return Optional.of(rows);
    }
    Text name = definition.watermark().get().column();
    Text written = definition.watermark().get().delay();
    Optional<StructField> column = Columns.find(rows.schema(), name.value());
    Optional<Duration> delay =
        Queries.parseInterval(spark(), written.value()).filter(time -> !time.isNegative());
    if (column.isEmpty()) {
      return refuse(
          name,
          "has no column '" + name + "' for its watermark",
          Spelling.hint(name.value(), List.of(rows.columns())));
    }
    if (!column.get().dataType().equals(DataTypes.TimestampType)) {
      return refuse(
          name,
          "needs a TIMESTAMP for its watermark, and '"
              + name
              + "' is "
              + column.get().dataType().sql(),
          "declare it as TIMESTAMP; or convert it in a view, and read FROM that view WATERMARK"
              + " column DELAY OF INTERVAL 10 SECONDS");
    }
    if (delay.isEmpty()) {
      return refuse(
          written,
          "needs a delay in days, hours, minutes or seconds for its watermark",
          "write INTERVAL 10 SECONDS");
    }
    return Optional.of(
        rows.withWatermark(
            Identifiers.quote(column.get().name()), delay.get().toMillis() + " milliseconds"));
  }

  private <T> Optional<T> refuse(Text at, String predicate, String hint) {
    problems.accept(new Diagnostic(at.place(), declared.subject() + " " + predicate, hint));
    return Optional.empty();
  }

  private Optional<StructType> infer(Source source, String identity, StructType grown) {
    try {
      Optional<StructType> stored =
          workspace.storage().inferredColumns(definition.name().key(), identity);
      StructType known = stored.isPresent() ? stored.get() : source.inferColumns();
      return Optional.of(
          Columns.merge(
              (StructType) Columns.carried("", known), (StructType) Columns.carried("", grown)));
    } catch (RefusedException e) {
      problems.accept(
          new Diagnostic(
              definition.name().place(),
              declared.subject() + ": " + e.getMessage(),
              e.hint().orElse(null)));
      return Optional.empty();
    } catch (Exception e) {
      throw Failure.unchecked(e);
    }
  }

  @Override
  Place placeOf(String column) {
    return definition.columns().stream()
        .map(ColumnDefinition::name)
        .filter(name -> name.value().equals(column))
        .findFirst()
        .orElse(definition.name())
        .place();
  }
}
