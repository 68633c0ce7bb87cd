package dev.outfall.connector.jdbc;

import static java.util.stream.Collectors.joining;

import dev.outfall.api.row.Rows;
import dev.outfall.api.row.Values;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.connector.jdbc.TableLayout.Match;
import dev.outfall.formats.encode.UnencodableException;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.sqlite.SQLiteErrorCode;

/** Writes rows one by one, and tells a row that is refused from a database that fails. */
final class SqliteWriter implements TableWriter {
  private static final Set<Integer> ROW_AT_FAULT =
      Set.of(
          SQLiteErrorCode.SQLITE_CONSTRAINT.code,
          SQLiteErrorCode.SQLITE_MISMATCH.code,
          SQLiteErrorCode.SQLITE_TOOBIG.code);

  private final Session session;
  private final String sqlName;
  private final SqliteParameters wholeRow;
  private final SqliteParameters keyOnly;
  private final String insert;
  private final String delete;
  private final String find;

  /** The statements in use. The driver closes one that fails, so a failure drops them all. */
  private final Map<String, PreparedStatement> prepared = new HashMap<>();

  /**
   * Prepares to write to a table that needs no changes.
   *
   * @param verb the words that start an insert
   */
  SqliteWriter(Session session, TableLayout<SqliteType> layout, RowShape shape, String verb) {
    List<Match<SqliteType>> columns = layout.match(shape.columns());
    List<Match<SqliteType>> key =
        shape.mode() == Mode.UPSERT ? layout.key(shape, SqliteType::natural) : List.of();
    // The column's own collation may be looser than that of its index.
    String withKey =
        key.stream()
            .map(
                match ->
                    match.sqlName()
                        + " = "
                        + SqliteParameters.placeholder(match)
                        + " COLLATE BINARY")
            .collect(joining(" AND ", " FROM " + layout.sqlName() + " WHERE ", ""));
    this.session = session;
    this.sqlName = layout.sqlName();
    this.wholeRow = new SqliteParameters(shape, columns);
    this.keyOnly = new SqliteParameters(shape, key);
    this.insert =
        "%s INTO %s AS t (%s) VALUES (%s)%s"
            .formatted(
                verb,
                sqlName,
                TableLayout.sqlNames(columns),
                columns.stream().map(SqliteParameters::placeholder).collect(joining(", ")),
                key.isEmpty() ? "" : onConflict(columns, key));
    this.delete = "DELETE" + withKey;
    this.find = "SELECT 1" + withKey;
  }

  static boolean isRowAtFault(SQLException failure) {
    return ROW_AT_FAULT.contains(failure.getErrorCode());
  }

  @Override
  public void write(Rows rows) throws SQLException, IOException, RowsRefusedException {
    session.mark();
    while (rows.next()) {
      Optional<String> refusal = apply(rows);
      if (refusal.isPresent()) {
        throw refused(session, rows.ordinal(), refusal.get());
      }
    }
    session.releaseMark();
  }

  /** Undoes what followed the last mark, and returns what to throw for the row at fault. */
  static RowsRefusedException refused(Session session, long ordinal, String reason) {
    return undo(session)
        ? RowsRefusedException.undone(reason)
        : RowsRefusedException.abortedBy(ordinal, reason);
  }

  /** Returns why the database refuses the current row, if it does. */
  private Optional<String> apply(Rows rows) throws SQLException, IOException {
    try {
      return rows.isDelete() ? delete(rows.row()) : insert(rows);
    } catch (SQLException e) {
      if (!isRowAtFault(e)) {
        throw e;
      }
      for (PreparedStatement statement : prepared.values()) {
        statement.close();
      }
      prepared.clear();
      return Optional.of(Session.reason(e));
    }
  }

  private Optional<String> insert(Rows rows) throws SQLException, IOException {
    try {
      return bound(insert, wholeRow, rows.row()).executeUpdate() == 1
          ? Optional.empty()
          : Optional.of(ROW_DROPPED);
    } catch (UnencodableException e) {
      rows.reject(e.reason());
      return Optional.empty();
    }
  }

  private Optional<String> delete(Values row) throws SQLException {
    try {
      if (bound(delete, keyOnly, row).executeUpdate() > 0) {
        return Optional.empty();
      }
      try (ResultSet kept = bound(find, keyOnly, row).executeQuery()) {
        return kept.next() ? Optional.of(DELETE_DROPPED) : Optional.empty();
      }
    } catch (UnencodableException neverStored) {
      return Optional.empty();
    }
  }

  private PreparedStatement bound(String sql, SqliteParameters parameters, Values row)
      throws SQLException, UnencodableException {
    PreparedStatement statement = prepared.get(sql);
    if (statement == null) {
      statement = session.connection().prepareStatement(sql);
      prepared.put(sql, statement);
    }
    parameters.bind(row, statement);
    return statement;
  }

  /** Returns false if the whole transaction is gone, as after a trigger's RAISE(ROLLBACK). */
  private static boolean undo(Session session) {
    try {
      session.undoToMark();
      return true;
    } catch (SQLException markIsGone) {
      return false;
    }
  }

  /** A row that is all key sets its key, so that every upsert counts as one change. */
  private static String onConflict(List<Match<SqliteType>> columns, List<Match<SqliteType>> key) {
    List<Match<SqliteType>> values =
        columns.stream().filter(match -> !key.contains(match)).toList();
    return " ON CONFLICT ("
        + TableLayout.sqlNames(key)
        + ") DO UPDATE SET "
        + TableLayout.assignments(values.isEmpty() ? key : values);
  }
}
