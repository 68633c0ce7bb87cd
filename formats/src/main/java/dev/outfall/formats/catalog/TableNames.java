package dev.outfall.formats.catalog;

import dev.outfall.api.RefusedException;
import java.util.List;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.SparkSession;

/** Knows what becomes of a table that is created under a name. */
public final class TableNames {
  private static final String CATALOGS = "spark.sql.catalog.";
  private static final String OWN = "spark_catalog";

  private TableNames() {}

  /**
   * Checks that a new table will still be known to the next run.
   *
   * @throws RefusedException if its catalog is only in this process's memory
   */
  public static void checkLasts(SparkSession spark, List<String> name) {
    RuntimeConfig settings = spark.conf();
    String first = name.get(0);
    String catalog =
        name.size() > 1 && (first.equalsIgnoreCase(OWN) || settings.contains(CATALOGS + first))
            ? first
            : settings.get("spark.sql.defaultCatalog", OWN);
    if (catalog.equalsIgnoreCase(OWN)
        && settings.get("spark.sql.catalogImplementation", "in-memory").equals("in-memory")
        && settings.get(CATALOGS + OWN, "builtin").matches("builtin|.*\\.DeltaCatalog")) {
      throw new RefusedException(
          "there is no table "
              + String.join(".", name)
              + ", and Spark's own catalog would forget it when this process ends",
          "use a catalog that lasts, with SET spark.sql.catalog.NAME; or give a path");
    }
  }
}
