package dev.outfall.connector.jdbc;

import dev.outfall.api.OutageException;
import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.connector.jdbc.TableLayout.Match;
import dev.outfall.formats.retract.Retractions;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.postgresql.util.PSQLException;

/**
 * Finds the rows to retract in one pass, and deletes them by their addresses. An address is unique
 * only within a partition, and may pass to another row after a vacuum, so the row's {@code xmin} is
 * part of it.
 *
 * @param hasHooks whether a trigger or rule can keep a row from being deleted
 */
record PostgresRetractor(Session session, String sqlName, boolean hasHooks) {
  private static final String DELETE =
      """
      DELETE FROM %s AS t USING unnest(?::text[]::oid[], ?::text[]::tid[], ?::text[]::xid[]) AS gone (part, place, writer)
      WHERE t.tableoid = gone.part AND t.ctid = gone.place AND t.xmin = gone.writer
      """;

  private record Address(String part, String place, String writer) {
    /** Reads the three fields in their binary forms, each after its length. */
    static Address of(ByteBuffer fields) {
      return new Address(
          Integer.toUnsignedString(afterLength(fields).getInt()),
          "("
              + Integer.toUnsignedString(afterLength(fields).getInt())
              + ","
              + Short.toUnsignedInt(fields.getShort())
              + ")",
          Integer.toUnsignedString(afterLength(fields).getInt()));
    }

    private static ByteBuffer afterLength(ByteBuffer fields) {
      return fields.position(fields.position() + Integer.BYTES);
    }
  }

  void retract(List<Match<PostgresType>> columns, Retractions retractions) throws Exception {
    List<Address> claimed = new ArrayList<>();
    CopyReader stored =
        new CopyReader(session, sqlName, columns, List.of("tableoid", "ctid", "xmin"));
    retractions.claimAmong(stored, (place, ordinal) -> claimed.add(Address.of(stored.extras())));
    stored.skipRest();
    if (claimed.isEmpty() || delete(claimed) == claimed.size()) {
      return;
    }
    if (hasHooks) {
      throw RowsRefusedException.undone(TableWriter.DELETE_DROPPED);
    }
    throw new OutageException(
        "another session changed a row that was to be removed from table " + sqlName, null);
  }

  private int delete(List<Address> rows) throws SQLException, RowsRefusedException {
    try {
      return session.update(
          DELETE.formatted(sqlName),
          all(rows, Address::part),
          all(rows, Address::place),
          all(rows, Address::writer));
    } catch (PSQLException e) {
      throw RowsRefusedException.undone(PostgresFaults.blameRow(e));
    }
  }

  private static String[] all(List<Address> rows, Function<Address, String> part) {
    return rows.stream().map(part).toArray(String[]::new);
  }
}
