package dev.outfall.benchmarks.flink;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Timestamp;
import org.apache.flink.connector.jdbc.JdbcConnectionOptions;
import org.apache.flink.connector.jdbc.JdbcExactlyOnceOptions;
import org.apache.flink.connector.jdbc.JdbcExecutionOptions;
import org.apache.flink.connector.jdbc.core.datastream.sink.JdbcSink;
import org.apache.flink.connector.jdbc.core.datastream.sink.JdbcSinkBuilder;
import org.apache.flink.table.data.RowData;
import org.postgresql.xa.PGXADataSource;

/** Flink's JDBC sink with rewritten batches of 10,000 rows. */
final class PostgresSink {
  private PostgresSink() {}

  static JdbcSink<RowData> of(boolean exactlyOnce) {
    String url = System.getProperty("url") + "&reWriteBatchedInserts=true";
    // Under XA, Flink allows no retries, which could repeat rows.
    JdbcSinkBuilder<RowData> sink =
        JdbcSink.<RowData>builder()
            .withQueryStatement(System.getProperty("statement"), PostgresSink::bind)
            .withExecutionOptions(
                JdbcExecutionOptions.builder().withBatchSize(10_000).withMaxRetries(0).build());
    if (!exactlyOnce) {
      return sink.buildAtLeastOnce(
          new JdbcConnectionOptions.JdbcConnectionOptionsBuilder()
              .withUrl(url)
              .withDriverName("org.postgresql.Driver")
              .build());
    }
    // PostgreSQL has one XA transaction at a time on a connection.
    return sink.buildExactlyOnce(
        JdbcExactlyOnceOptions.builder().withTransactionPerConnection(true).build(),
        () -> {
          PGXADataSource source = new PGXADataSource();
          source.setUrl(url);
          return source;
        });
  }

  private static void bind(PreparedStatement statement, RowData row) throws SQLException {
    statement.setLong(1, row.getLong(0));
    statement.setInt(2, row.getInt(1));
    statement.setBigDecimal(3, row.getDecimal(2, 12, 2).toBigDecimal());
    statement.setDouble(4, row.getDouble(3));
    statement.setString(5, row.getString(4).toString());
    statement.setString(6, row.getString(5).toString());
    statement.setBoolean(7, row.getBoolean(6));
    statement.setTimestamp(8, Timestamp.from(row.getTimestamp(7, 6).toInstant()));
  }
}
