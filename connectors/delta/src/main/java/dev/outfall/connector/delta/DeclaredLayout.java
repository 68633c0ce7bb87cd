package dev.outfall.connector.delta;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.SinkContext;
import dev.outfall.api.table.TableLayout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The layout of one of the pipeline's own tables, which follows its declaration.
 *
 * @param partitionBy the columns' exact names, as are those to cluster by
 */
record DeclaredLayout(
    String name,
    TableLayout declared,
    List<String> partitionBy,
    List<String> clusterBy,
    Map<String, String> properties)
    implements Layout {
  private static final String COMMENT = "comment";

  /** Checks a declaration, and reports its problems to the context. */
  static DeclaredLayout of(TableLayout layout, SinkContext context) {
    StructType columns = context.columns();
    ColumnList.Refusal refusal = context::refuseColumn;
    List<String> partitionBy = ColumnList.forPartitions(columns, layout.partitionBy(), refusal);
    List<String> clusterBy = ColumnList.forClusters(columns, layout.clusterBy(), refusal);
    Map<String, String> properties = TableProperties.of(layout, clusterBy);
    if ("true".equals(properties.get(TableProperties.CHANGE_FEED))) {
      for (String column : columns.fieldNames()) {
        if (Fields.indexOf(ChangeType.FEED_COLUMNS, column) >= 0) {
          context.refuseColumn(
              column, "the table's own change feed uses that name", "rename it or leave it out");
        }
      }
    }
    return new DeclaredLayout(context.name(), layout, partitionBy, clusterBy, properties);
  }

  @Override
  public List<String> sortColumns() {
    return Stream.concat(partitionBy.stream(), clusterBy.stream()).distinct().toList();
  }

  @Override
  public TableDefinition fit(TableDefinition table, StructType columns) {
    String remedy = "undo the change, or run with --full-refresh " + name;
    if (!partitionsAs(table)) {
      throw new RefusedException(
          "the table is "
              + Layout.describePartitions(table.partitionColumns())
              + ", but is now declared as "
              + Layout.describePartitions(partitionBy),
          remedy);
    }
    try {
      return commented(SchemaMerge.merge(withProperties(table), columns));
    } catch (RefusedException e) {
      throw new RefusedException(requireNonNull(e.getMessage()), remedy, e);
    }
  }

  /** Replaces all properties, but for those that the stored files depend on. */
  private TableDefinition withProperties(TableDefinition table) {
    TableDefinition mapped =
        properties.containsKey(ColumnMapping.MODE) && !ColumnMapping.isOn(table)
            ? ColumnMapping.turnOn(table)
            : table;
    Map<String, String> wanted = new HashMap<>(mapped.properties());
    wanted.remove(SchemaMerge.WIDENING, "false");
    wanted
        .keySet()
        .retainAll(Set.of(ColumnMapping.MODE, ColumnMapping.MAX_ID, SchemaMerge.WIDENING));
    wanted.putAll(properties);
    return new TableDefinition(
        table.id(), mapped.schema(), table.partitionColumns(), wanted, declared.comment());
  }

  private TableDefinition commented(TableDefinition table) {
    Map<String, String> comments = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    comments.putAll(declared.columnComments());
    List<StructField> fields = new ArrayList<>();
    for (StructField field : table.schema().fields()) {
      MetadataBuilder notes = new MetadataBuilder().withMetadata(field.metadata()).remove(COMMENT);
      Optional.ofNullable(comments.get(field.name()))
          .ifPresent(comment -> notes.putString(COMMENT, comment));
      fields.add(new StructField(field.name(), field.dataType(), field.nullable(), notes.build()));
    }
    return table.withSchema(DataTypes.createStructType(fields));
  }
}
