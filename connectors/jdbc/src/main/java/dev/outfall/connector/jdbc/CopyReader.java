package dev.outfall.connector.jdbc;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.SplitReader;
import dev.outfall.connector.jdbc.TableLayout.Match;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** Streams a table by binary COPY, whose values depend on no zone or style of the session. */
final class CopyReader implements SplitReader {
  private final Session session;
  private final List<Match<PostgresType>> columns;
  private final CopyDecoder[] decoders;
  private final CopyOut copy;
  private ByteBuffer message = ByteBuffer.allocate(0);
  private long rowsRead;

  /** Also selects the {@code extras}, which are SQL expressions. */
  CopyReader(
      Session session, String sqlName, List<Match<PostgresType>> columns, List<String> extras)
      throws SQLException {
    this.session = session;
    this.columns = columns;
    this.decoders =
        columns.stream()
            .map(match -> CopyDecoder.of(match.column().type(), match.input()))
            .toArray(CopyDecoder[]::new);
    String query =
        "SELECT "
            + Stream.concat(columns.stream().map(Match::sqlName), extras.stream())
                .collect(Collectors.joining(", "))
            + " FROM "
            + sqlName;
    this.copy =
        session
            .connection()
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyOut("COPY (" + query + ") TO STDOUT (FORMAT binary)");
  }

  @Override
  public boolean next(RowBuilder row) throws SQLException, BadRowException {
    // The server sends a message for each row, and one for the trailer; the first has the header.
    message = ByteBuffer.wrap(requireNonNull(copy.readFromCopy()));
    message.position(rowsRead++ == 0 ? CopyWriter.HEADER.length() : 0);
    if (message.getShort() == CopyWriter.TRAILER) {
      return false;
    }
    for (int i = 0; i < decoders.length; i++) {
      try {
        decoders[i].decodeOrNull(message, row, columns.get(i).index());
      } catch (UnfitValueException e) {
        throw e.inRow(columns.get(i).field(), rowsRead);
      }
    }
    return true;
  }

  @Override
  public void close() throws SQLException {
    session.close();
  }

  /** Returns the fields of the current row's extras. */
  ByteBuffer extras() {
    return message.slice();
  }

  /** Frees the session for other statements. Cancelling the copy would end its transaction. */
  void skipRest() throws SQLException {
    while (copy.isActive() && copy.readFromCopy() != null) {
      rowsRead++;
    }
  }
}
