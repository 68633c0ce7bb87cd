package dev.outfall.connector.jdbc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.outfall.api.OutageException;
import dev.outfall.api.row.Rows;
import dev.outfall.api.row.Values;
import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.connector.jdbc.TableLayout.Match;
import dev.outfall.formats.encode.UnencodableException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Sends rows by binary COPY, and tells a row that is refused from a server that fails. */
final class CopyWriter {
  /** The signature, no flags and no header extension. */
  static final String HEADER = "PGCOPY\n\377\r\n\0" + "\0".repeat(8);

  static final short TRAILER = -1;

  /**
   * Bad data, broken constraints, a trigger's RAISE and JSON that nests too deeply. A malformed
   * COPY stream and a sequence that has run out are in class 22 too, but are no fault of a row.
   */
  private static final Pattern ROW_AT_FAULT =
      Pattern.compile("(?!22P0[34]|2200H)2[23]...|P0001|54001");

  /**
   * The routines that find a row too large for its table or an index. Their SQLSTATE also serves
   * for outages.
   */
  private static final Pattern SIZE_CHECK =
      Pattern.compile(
          "RelationGetBufferForTuple|index_form_tuple.*|_bt_check_third_page|_hash_doinsert|GinFormTuple|gistSplit");

  private static final Pattern COLUMN_IN_CONTEXT =
      Pattern.compile("(?m)^COPY .*, line \\d+, column (.*)$");

  private final Session session;
  private final String statement;
  private final CopyEncoder[] encoders;
  private final CopyBuffer buffer = new CopyBuffer();

  /** Takes a match for each of the sink's columns, in order. */
  CopyWriter(Session session, String sqlName, List<Match<PostgresType>> columns) {
    this.session = session;
    this.statement =
        "COPY " + sqlName + " (" + TableLayout.sqlNames(columns) + ") FROM STDIN (FORMAT binary)";
    this.encoders =
        columns.stream()
            .map(
                match -> CopyEncoder.of(match.field().name(), match.input(), match.column().type()))
            .toArray(CopyEncoder[]::new);
  }

  void write(Rows rows) throws SQLException, IOException, RowsRefusedException {
    session.execute("SAVEPOINT outfall");
    try {
      if (!copy(rows)) {
        throw undo("a trigger on the table dropped the row");
      }
    } catch (PSQLException e) {
      throw undo(blameRow(e).orElseThrow(() -> e));
    }
    session.execute("RELEASE outfall");
  }

  /** Tells whether the table took all the rows. Closing the connection ends a COPY left open. */
  private boolean copy(Rows rows) throws SQLException, IOException {
    CopyIn copy = session.connection().unwrap(PGConnection.class).getCopyAPI().copyIn(statement);
    buffer.truncate(0);
    buffer.reserve(HEADER.length()).put(HEADER.getBytes(ISO_8859_1));
    long sent = 0;
    while (rows.next()) {
      if (encode(rows)) {
        sent++;
      }
      if (buffer.size() >= CopyBuffer.CHUNK) {
        send(copy);
      }
    }
    buffer.reserve(Short.BYTES).putShort(TRAILER);
    send(copy);
    return copy.endCopy() == sent;
  }

  private boolean encode(Rows rows) throws IOException {
    Values row = rows.row();
    int start = buffer.size();
    buffer.reserve(Short.BYTES).putShort((short) encoders.length);
    try {
      for (int i = 0; i < encoders.length; i++) {
        encoders[i].encodeOrNull(row, i, buffer);
      }
      return true;
    } catch (UnencodableException e) {
      buffer.truncate(start);
      rows.reject(e.reason());
      return false;
    }
  }

  /** A socket's time limit covers only reads, so a timer ends a write to a server that is stuck. */
  private void send(CopyIn copy) throws SQLException {
    int limit = session.connection().getNetworkTimeout();
    CompletableFuture<Boolean> sentInTime =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(
                false, limit == 0 ? Integer.MAX_VALUE : limit, TimeUnit.MILLISECONDS);
    CompletableFuture<Void> watch = sentInTime.thenAccept(this::abortUnless);
    try {
      copy.writeToCopy(buffer.array(), 0, buffer.size());
      copy.flushCopy();
    } finally {
      sentInTime.complete(true);
      watch.join();
    }
    buffer.truncate(0);
  }

  private void abortUnless(boolean sentInTime) {
    try {
      if (!sentInTime) {
        session.connection().abort(Runnable::run);
      }
    } catch (SQLException e) {
      throw new OutageException(
          "cannot end a connection on which the server reads nothing", null, e);
    }
  }

  private RowsRefusedException undo(String reason) throws SQLException {
    session.execute("ROLLBACK TO outfall; RELEASE outfall");
    return RowsRefusedException.undone(reason);
  }

  /** Returns the server's reason if a row is at fault, without the line number of this one COPY. */
  private static Optional<String> blameRow(PSQLException failure) {
    ServerErrorMessage error = failure.getServerErrorMessage();
    if (error == null
        || !(ROW_AT_FAULT.matcher(String.valueOf(error.getSQLState())).matches()
            || SIZE_CHECK.matcher(String.valueOf(error.getRoutine())).matches())) {
      return Optional.empty();
    }
    Matcher column = COLUMN_IN_CONTEXT.matcher(String.valueOf(error.getWhere()));
    return Optional.of(
        (column.find() ? "column '" + column.group(1) + "': " : "")
            + error.getMessage()
            + (error.getDetail() == null ? "" : ": " + error.getDetail()));
  }
}
