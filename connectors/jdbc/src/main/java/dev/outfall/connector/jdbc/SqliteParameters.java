package dev.outfall.connector.jdbc;

import dev.outfall.api.row.Values;
import dev.outfall.connector.jdbc.TableLayout.Match;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.encode.UnencodableException;
import dev.outfall.formats.encode.Utf8Check;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;

/** Binds some of a row's columns, each to the parameter that has its number in the row. */
final class SqliteParameters {
  private final List<Match<SqliteType>> columns;
  private final SqliteBinder[] binders;
  private final Utf8Check utf8;

  SqliteParameters(RowShape shape, List<Match<SqliteType>> columns) {
    this.columns = columns;
    this.utf8 =
        new Utf8Check(new Selection(shape.columns(), columns.stream().map(Match::index).toList()));
    this.binders =
        columns.stream()
            .map(
                match ->
                    shape.key().contains(match.field().name())
                        ? SqliteBinder.ofKey(
                            match.field().name(), match.input(), match.column().type())
                        : SqliteBinder.of(
                            match.field().name(), match.input(), match.column().type()))
            .toArray(SqliteBinder[]::new);
  }

  static String placeholder(Match<SqliteType> match) {
    return "?" + (match.index() + 1);
  }

  void bind(Values row, PreparedStatement statement) throws SQLException, UnencodableException {
    utf8.check(row);
    for (int i = 0; i < binders.length; i++) {
      Match<SqliteType> match = columns.get(i);
      if (!row.isNull(match.index())) {
        binders[i].bind(row, match.index(), statement);
      } else if (match.column().type().isRowId()) {
        throw new UnencodableException(
            match.field().name(), "is null, which an INTEGER PRIMARY KEY cannot hold");
      } else {
        statement.setNull(match.index() + 1, Types.NULL);
      }
    }
  }
}
