package dev.outfall.connector.delta.spark;

import dev.outfall.api.Identifiers;
import dev.outfall.api.RefusedException;
import dev.outfall.formats.catalog.TableNames;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.CatalogV2Implicits;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.connector.catalog.V1Table;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.datasources.v2.V2SessionCatalog;
import org.apache.spark.sql.types.StructType;
import scala.jdk.javaapi.CollectionConverters;

/** A table's name in one of Spark's catalogs. */
public final class CatalogEntry {
  private final SparkSession spark;
  private final String name;
  private final List<String> parts;

  /**
   * Reads a name, and calls no catalog.
   *
   * @throws RefusedException if it is no name, or its catalog is not configured
   */
  public CatalogEntry(SparkSession spark, String name) {
    this.spark = spark;
    this.name = name;
    try {
      parts =
          CollectionConverters.asJava(
              spark.sessionState().sqlParser().parseMultipartIdentifier(name));
    } catch (AnalysisException e) {
      throw new RefusedException(
          "'" + name + "' is no table's name",
          "write catalog.schema.name, with `backticks` around a part with other characters",
          e);
    }
    if (parts.size() > 2 && !namesItsCatalog()) {
      throw new RefusedException(
          "Spark has no catalog '" + parts.get(0) + "'",
          "SET spark.sql.catalog." + parts.get(0) + " = the class of its plug-in");
    }
  }

  /** Returns the folder of the table, if there is one. */
  public Optional<String> location() {
    Map<String, String> properties;
    try {
      // Loading a Delta table through Spark's own catalog would need Delta's extension.
      properties =
          catalog() instanceof V2SessionCatalog
              ? new V1Table(
                      spark
                          .sessionState()
                          .catalog()
                          .getTableMetadata(
                              new CatalogV2Implicits.IdentifierHelper(identifier())
                                  .asTableIdentifier()))
                  .properties()
              : catalog().loadTable(identifier()).properties();
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return Optional.empty();
    }
    if (!"delta".equalsIgnoreCase(properties.get(TableCatalog.PROP_PROVIDER))
        || !properties.containsKey(TableCatalog.PROP_LOCATION)) {
      throw new RefusedException(name + " is not a Delta table", "name another table");
    }
    return Optional.of(properties.get(TableCatalog.PROP_LOCATION));
  }

  /** Adds the table to its catalog, which chooses its folder. */
  public void create(StructType columns, List<String> partitionBy) {
    TableNames.checkLasts(spark, parts);
    add(columns, partitionBy, Map.of(TableCatalog.PROP_PROVIDER, "delta"));
  }

  /** Adds a table that exists, whose columns the catalog reads from its log. */
  public void register(String location) {
    add(
        new StructType(),
        List.of(),
        Map.of(
            TableCatalog.PROP_PROVIDER,
            "delta",
            TableCatalog.PROP_LOCATION,
            location,
            TableCatalog.PROP_EXTERNAL,
            "true"));
  }

  private void add(StructType columns, List<String> partitionBy, Map<String, String> properties) {
    try {
      catalog()
          .createTable(
              identifier(),
              new TableInfo.Builder()
                  .withColumns(
                      Arrays.stream(columns.fields())
                          .map(column -> Column.create(column.name(), column.dataType()))
                          .toArray(Column[]::new))
                  .withPartitions(
                      partitionBy.stream()
                          .map(column -> Expressions.identity(Identifiers.quote(column)))
                          .toArray(Transform[]::new))
                  .withProperties(properties)
                  .build());
    } catch (TableAlreadyExistsException e) {
      // Another run was first.
    } catch (AnalysisException | UnsupportedOperationException e) {
      throw new RefusedException(
          "cannot create the table "
              + name
              + ": "
              + String.valueOf(e.getMessage()).replaceFirst("(?s)\\s*SQLSTATE.*", ""),
          "create it yourself, or give a path for it",
          e);
    }
  }

  private boolean namesItsCatalog() {
    return parts.size() > 1
        && (parts.get(0).equalsIgnoreCase(CatalogManager.SESSION_CATALOG_NAME())
            || spark.conf().getOption("spark.sql.catalog." + parts.get(0)).isDefined());
  }

  private TableCatalog catalog() {
    CatalogManager catalogs = spark.sessionState().catalogManager();
    // A catalog may look for the session that is active on this thread.
    SparkSession.setActiveSession(spark);
    CatalogPlugin plugin =
        namesItsCatalog() ? catalogs.catalog(parts.get(0)) : catalogs.currentCatalog();
    if (plugin instanceof TableCatalog tables) {
      return tables;
    }
    throw new RefusedException("the catalog '" + plugin.name() + "' holds no tables", null);
  }

  private Identifier identifier() {
    String[] schema =
        parts.size() == 1
            ? spark.sessionState().catalogManager().currentNamespace()
            : parts.subList(namesItsCatalog() ? 1 : 0, parts.size() - 1).toArray(String[]::new);
    return Identifier.of(schema, parts.get(parts.size() - 1));
  }
}
