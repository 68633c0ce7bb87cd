package dev.outfall.api.build;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.model.ColumnDefinition;
import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.model.Query;
import dev.outfall.api.model.Setting;
import dev.outfall.api.model.TableDefinition;
import dev.outfall.api.model.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/** Declares a streaming table or a materialized view. */
public final class TableBuilder extends TargetBuilder<TableBuilder> {
  private final boolean isView;
  private final List<ColumnDefinition> columns = new ArrayList<>();
  private final List<Setting> properties = new ArrayList<>();
  private Optional<Query> query = Optional.empty();
  private List<Text> partitionBy = List.of();
  private List<Text> clusterBy = List.of();
  private Optional<String> comment = Optional.empty();

  TableBuilder(String name, boolean isView) {
    super(name);
    this.isView = isView;
  }

  @Override
  TableBuilder self() {
    return this;
  }

  /** Declares some or all of its columns, such as {@code id BIGINT NOT NULL, shop STRING}. */
  public TableBuilder columns(String declarations) {
    return columns(StructType.fromDDL(declarations));
  }

  public TableBuilder columns(StructType declared) {
    columns.addAll(CallSite.columns(declared));
    return this;
  }

  public TableBuilder partitionedBy(String... names) {
    partitionBy = CallSite.texts(names);
    return this;
  }

  public TableBuilder clusterBy(String... names) {
    clusterBy = CallSite.texts(names);
    return this;
  }

  public TableBuilder comment(String text) {
    comment = Optional.of(text);
    return this;
  }

  /** Adds one of its {@code TBLPROPERTIES}. */
  public TableBuilder property(String property, Object value) {
    properties.add(CallSite.setting(property, value));
    return this;
  }

  @Override
  TableBuilder as(Query own) {
    query = Optional.of(own);
    return this;
  }

  Optional<Diagnostic> problem() {
    return isView && query.isEmpty()
        ? Optional.of(
            new Diagnostic(name.place(), "view '" + name + "' has no query", "call as(...)"))
        : Optional.empty();
  }

  Optional<FlowDefinition> ownFlow() {
    return query
        .filter(unused -> !isView)
        .map(own -> new FlowDefinition(name, name, own, new FlowDefinition.Insert()));
  }

  TableDefinition definition() {
    return new TableDefinition(
        name,
        query.filter(unused -> isView),
        List.copyOf(columns),
        List.copyOf(expectations),
        partitionBy,
        clusterBy,
        comment,
        List.copyOf(properties),
        List.copyOf(options));
  }
}
