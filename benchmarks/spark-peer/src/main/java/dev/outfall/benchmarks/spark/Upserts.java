package dev.outfall.benchmarks.spark;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Iterator;
import org.apache.spark.api.java.function.ForeachPartitionFunction;
import org.apache.spark.sql.Row;

/** Upserts a partition in batches, within one transaction as Spark's JDBC writer does. */
record Upserts(String url, String statement, int batchSize)
    implements ForeachPartitionFunction<Row> {
  @Override
  public void call(Iterator<Row> rows) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        PreparedStatement upsert = connection.prepareStatement(statement)) {
      connection.setAutoCommit(false);
      for (long count = 1; rows.hasNext(); count++) {
        Row row = rows.next();
        for (int column = 0; column < row.size(); column++) {
          upsert.setObject(column + 1, row.get(column));
        }
        upsert.addBatch();
        if (count % batchSize == 0) {
          upsert.executeBatch();
        }
      }
      upsert.executeBatch();
      connection.commit();
    }
  }
}
