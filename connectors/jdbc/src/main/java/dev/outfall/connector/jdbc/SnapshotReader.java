package dev.outfall.connector.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.SplitReader;
import dev.outfall.connector.jdbc.SourceColumns.Found;
import dev.outfall.formats.decode.BadValueException;
import dev.outfall.formats.decode.Notation;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/** Streams a source's rows through a cursor. */
final class SnapshotReader implements SplitReader {
  private static final int ROWS_IN_A_FETCH = 500;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final JdbcSource source;
  private final OpenQuery query;
  private final List<Found> columns;
  private final List<ColumnReader> readers;
  private final ResultSet cursor;
  private long rowsRead;

  SnapshotReader(JdbcSource source, OpenQuery query, List<Found> columns) throws SQLException {
    Notation notation = Notation.standard(source.zone());
    this.source = source;
    this.query = query;
    this.columns = columns;
    this.readers =
        columns.stream()
            .map(found -> new ColumnReader(found.field().dataType(), found.index(), notation))
            .toList();
    String expressions =
        columns.stream()
            .map(found -> query.expression(found.position(), found.field().dataType()))
            .collect(joining(", "));
    Statement statement = query.session().verbatim();
    statement.setFetchSize(ROWS_IN_A_FETCH);
    this.cursor = statement.executeQuery(query.selecting(columns.isEmpty() ? "NULL" : expressions));
  }

  @Override
  public boolean next(RowBuilder row) throws SQLException, IOException, BadRowException {
    try {
      if (!cursor.next()) {
        return false;
      }
    } catch (SQLException e) {
      throw source.unlessRefused(e);
    }
    rowsRead++;
    for (int i = 0; i < readers.size(); i++) {
      try {
        read(i, row);
      } catch (UnfitValueException e) {
        throw e.inRow(columns.get(i).field(), asJson(), source.relation() + ", row " + rowsRead);
      }
    }
    return true;
  }

  @Override
  public void close() throws SQLException {
    query.close();
  }

  private void read(int column, RowBuilder row) throws SQLException, UnfitValueException {
    Found found = columns.get(column);
    Object stored = cursor.getObject(column + 1);
    if (stored == null) {
      if (!found.field().nullable()) {
        throw new UnfitValueException(BadValueException.missing());
      }
    } else if (stored instanceof String text && wasMended(text, column)) {
      throw new UnfitValueException("text that is not UTF-8", found.field().dataType());
    } else if (stored instanceof Number && found.field().dataType() instanceof StringType) {
      row.setString(found.index(), stored.toString());
    } else {
      readers.get(column).read(stored, row);
    }
  }

  /** SQLite stores any bytes as text, and its driver replaces those that are not UTF-8. */
  private boolean wasMended(String text, int column) throws SQLException {
    return text.indexOf('\uFFFD') >= 0
        && !Arrays.equals(cursor.getBytes(column + 1), text.getBytes(UTF_8));
  }

  private String asJson() throws SQLException, IOException {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      values.put(columns.get(i).field().name(), cursor.getObject(i + 1));
    }
    return JSON.writeValueAsString(values);
  }
}
