package dev.outfall.connector.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A connection that lives for one transaction. */
final class Session implements AutoCloseable {
  interface Step<A, B> {
    B apply(A input) throws SQLException;
  }

  private final Connection connection;

  Session(Connection connection) {
    this.connection = connection;
  }

  Connection connection() {
    return connection;
  }

  /** Runs a step whose result takes over this session, and closes the session if the step fails. */
  <T> T handTo(Step<Session, T> step) throws SQLException {
    try {
      return step.apply(this);
    } catch (SQLException | RuntimeException e) {
      try (connection) {
        throw e;
      }
    }
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Returns the number of rows that the statement changed. */
  int update(String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      return bind(statement, parameters).executeUpdate();
    }
  }

  <T> List<T> query(Step<ResultSet, T> reader, String sql, Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql);
        ResultSet result = bind(statement, parameters).executeQuery()) {
      List<T> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(reader.apply(result));
      }
      return rows;
    }
  }

  /** Returns the first column of each row. */
  List<String> texts(String sql, Object... parameters) throws SQLException {
    return query(row -> row.getString(1), sql, parameters);
  }

  void commit() throws SQLException {
    // SQLite's driver would follow Connection.commit() by waiting for the write lock again.
    execute("COMMIT");
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  private static PreparedStatement bind(PreparedStatement statement, Object[] parameters)
      throws SQLException {
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    return statement;
  }
}
