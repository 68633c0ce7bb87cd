package dev.outfall.connector.spark.internal;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.AttributeNameParser$;
import org.apache.spark.sql.execution.datasources.DataSource;
import scala.jdk.javaapi.CollectionConverters;

/** Looks Spark's data sources up. */
public final class DataSources {
  private DataSources() {}

  public static Optional<String> whyUnusable(SparkSession spark, String format) {
    try {
      Class<?> unused = DataSource.lookupDataSource(format, spark.sessionState().conf());
      return Optional.empty();
    } catch (Exception e) {
      return Optional.of(
          e instanceof ClassNotFoundException
              ? "Spark has no data source '" + format + "'"
              : String.valueOf(e.getMessage()).replaceFirst("(?s)\\s*SQLSTATE.*", ""));
    }
  }

  /** Splits a table's name as Spark does. */
  public static List<String> parts(String table) {
    return CollectionConverters.asJava(AttributeNameParser$.MODULE$.parseAttributeName(table));
  }
}
