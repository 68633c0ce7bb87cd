package dev.outfall.engine.spark;

import dev.outfall.api.table.StoredTable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The tables that a view reads, as they were at its last refresh and as they are to be at this one.
 */
public interface ViewInputs {
  Dataset<Row> before(String table);

  Dataset<Row> now(String table);

  StoredTable.Changes changes(String table);
}
