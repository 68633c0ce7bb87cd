package dev.outfall.connector.jdbc;

import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Context;
import dev.outfall.api.connector.Location;
import dev.outfall.api.sink.SinkContext;
import java.io.IOException;
import java.net.URI;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteOpenMode;

/** A SQLite file, which takes one writer at a time. */
record SqliteDialect(Location file) implements Dialect {
  static final String PREFIX = "jdbc:sqlite:";
  private static final Duration LOCK_WAIT = Duration.ofSeconds(30);

  /**
   * The writers of each file in this process queue here. SQLite's own waiting is a poll, in which a
   * sink that commits shard after shard would keep another out.
   */
  private static final Map<URI, Semaphore> TURNS = new ConcurrentHashMap<>();

  static SqliteDialect of(String url, Context context) {
    String path = url.substring(PREFIX.length()).replaceFirst("^file:(?!/)", "");
    // Taken for a part of the path, a password would become a file's name.
    boolean hasParameters = path.matches("(?s).*(\\?|[;&,]\\s*\\w+=).*|(//)?[^/]*:[^/]*@.*");
    if (path.isEmpty() || path.startsWith(":") || hasParameters) {
      context.refuse(
          DatabaseOptions.URL,
          hasParameters
              ? "a SQLite URL takes no parameters or login"
              : "a SQLite database in memory keeps no rows",
          "give the path of a file and no more, as in jdbc:sqlite:out/shop.db");
    }
    return new SqliteDialect(context.locateLocally(path));
  }

  @Override
  public String database() {
    return file.label();
  }

  @Override
  public int lanes() {
    return 1;
  }

  @Override
  public void checkNames(TableName table, SinkContext context) {
    if (table.schema() != null && !table.schema().folded().equals("main")) {
      context.refuse(
          JdbcConnector.TABLE,
          "SQLite has no schema '" + table.schema().text() + "'",
          "put a name that holds a dot in double quotes");
    }
    if (table.table().folded().startsWith("sqlite_")) {
      context.refuse(
          JdbcConnector.TABLE,
          "SQLite keeps table names that start with 'sqlite_' for itself",
          "give another in the option 'table'");
    }
    for (String column : context.columns().fieldNames()) {
      if (column.contains("\0")) {
        context.refuseColumn(
            column,
            "a name in SQLite cannot hold a NUL character",
            "rename it with AS in the sink's query");
      }
    }
  }

  @Override
  public List<String> receiptKeys(TableName table) {
    return List.of(table.table().folded());
  }

  @Override
  public Optional<OpenTable> inspect(TableName name) throws SQLException, IOException {
    if (!file.exists()) {
      return Optional.empty();
    }
    // Not read-only: a reader may have to roll back what a killed writer left.
    OpenTable table = open(name, configuration(), () -> {});
    if (table.exists()) {
      return Optional.of(table);
    }
    table.close();
    return Optional.empty();
  }

  @Override
  public OpenTable lockSchema(TableName name) throws SQLException, IOException {
    // An empty file is an empty database; made this way, it and its folders survive a power cut.
    if (!file.exists()) {
      file.createIfAbsent(new byte[0]);
    }
    return lock(name);
  }

  @Override
  public OpenTable lockLane(TableName name, String lane) throws SQLException {
    return lock(name);
  }

  @Override
  public Optional<OpenQuery> openQuery(Relation relation, ZoneId zone)
      throws SQLException, IOException {
    if (!file.exists()) {
      throw new RefusedException(
          "there is no file " + database(), "check the path in the option 'url'");
    }
    return open(configuration(), session -> session)
        .offerTo(session -> SqliteQuery.open(session, relation));
  }

  private OpenTable lock(TableName name) throws SQLException {
    SQLiteConfig configuration = configuration();
    configuration.setTransactionMode(SQLiteConfig.TransactionMode.IMMEDIATE);
    Semaphore turn = awaitTurn();
    try {
      return open(name, configuration, turn::release);
    } catch (SQLException | RuntimeException e) {
      turn.release();
      throw e;
    }
  }

  private Semaphore awaitTurn() {
    Semaphore turn = TURNS.computeIfAbsent(file.uri(), uri -> new Semaphore(1, true));
    try {
      if (turn.tryAcquire(LOCK_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
        return turn;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new OutageException("another sink is still writing to " + database(), null);
  }

  private OpenTable open(TableName name, SQLiteConfig configuration, Runnable onClose)
      throws SQLException {
    return open(configuration, session -> new SqliteTable(session, name.table(), onClose));
  }

  private <T> T open(SQLiteConfig configuration, Session.Step<Session, T> firstStep)
      throws SQLException {
    try {
      // As a URI, the path keeps a "?" in a folder's name from being read as parameters.
      return new Session(configuration.createConnection(PREFIX + file.uri().toASCIIString()))
          .handTo(
              session -> {
                // FULL, and a sync of the folder too, since deleting the journal is what commits.
                session.execute("PRAGMA synchronous = EXTRA");
                session.connection().setAutoCommit(false);
                return firstStep.apply(session);
              });
    } catch (SQLException e) {
      if (e.getErrorCode() == SQLiteErrorCode.SQLITE_NOTADB.code) {
        throw new RefusedException(
            database() + " is not a SQLite database", "check the path in the option 'url'", e);
      }
      throw new OutageException("cannot open " + database() + ": " + e.getMessage(), null, e);
    }
  }

  private static SQLiteConfig configuration() {
    SQLiteConfig configuration = new SQLiteConfig();
    configuration.resetOpenMode(SQLiteOpenMode.CREATE);
    configuration.setOpenMode(SQLiteOpenMode.OPEN_URI);
    configuration.setBusyTimeout((int) LOCK_WAIT.toMillis());
    configuration.setGetGeneratedKeys(false);
    return configuration;
  }
}
