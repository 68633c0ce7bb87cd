package dev.outfall.connector.jdbc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.outfall.api.OutageException;
import dev.outfall.api.row.Values;
import dev.outfall.connector.jdbc.TableLayout.Match;
import dev.outfall.formats.encode.UnencodableException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Sends some or all columns of rows by binary COPY. Closing the connection ends one left open. */
final class CopyWriter {
  /** The signature, no flags and no header extension. */
  static final String HEADER = "PGCOPY\n\377\r\n\0" + "\0".repeat(8);

  static final short TRAILER = -1;

  private final Session session;
  private final String statement;
  private final int[] indexes;
  private final CopyEncoder[] encoders;
  private final CopyBuffer buffer = new CopyBuffer();
  private @Nullable CopyIn open;
  private long added;

  CopyWriter(Session session, String sqlName, List<Match<PostgresType>> columns) {
    this.session = session;
    this.statement =
        "COPY " + sqlName + " (" + TableLayout.sqlNames(columns) + ") FROM STDIN (FORMAT binary)";
    this.indexes = columns.stream().mapToInt(Match::index).toArray();
    this.encoders =
        columns.stream()
            .map(
                match -> CopyEncoder.of(match.field().name(), match.input(), match.column().type()))
            .toArray(CopyEncoder[]::new);
  }

  void start() throws SQLException {
    open = session.connection().unwrap(PGConnection.class).getCopyAPI().copyIn(statement);
    added = 0;
    buffer.truncate(0);
    buffer.reserve(HEADER.length()).put(HEADER.getBytes(ISO_8859_1));
  }

  /** Adds all of a row or, if it throws, none of it. */
  void add(Values row) throws SQLException, UnencodableException {
    int start = buffer.size();
    buffer.reserve(Short.BYTES).putShort((short) encoders.length);
    try {
      for (int i = 0; i < encoders.length; i++) {
        encoders[i].encodeOrNull(row, indexes[i], buffer);
      }
    } catch (UnencodableException e) {
      buffer.truncate(start);
      throw e;
    }
    added++;
    if (buffer.size() >= CopyBuffer.CHUNK) {
      send(requireNonNull(open));
    }
  }

  /** Returns how many rows were added since the start. */
  long added() {
    return added;
  }

  /** Waits for the server's verdict, and returns how many rows the table took. */
  long finish() throws SQLException {
    CopyIn copy = requireNonNull(open);
    buffer.reserve(Short.BYTES).putShort(TRAILER);
    send(copy);
    return copy.endCopy();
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
}
