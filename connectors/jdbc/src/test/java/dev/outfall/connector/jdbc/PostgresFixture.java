package dev.outfall.connector.jdbc;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.testkit.SinkFixture;
import dev.outfall.testkit.server.PostgresServer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The table {@code subject} in a new database, read with psql. */
record PostgresFixture(PostgresServer.Database database) implements SinkFixture {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  static PostgresFixture create() throws Exception {
    return new PostgresFixture(PostgresServer.shared().newDatabase());
  }

  @Override
  public Map<String, String> options() {
    return Map.of("connector", "jdbc", "url", database.url(), "table", "subject");
  }

  @Override
  public List<Map<String, Object>> rows() throws Exception {
    List<Map<String, Object>> rows = new ArrayList<>();
    List<String> types =
        database.psql(
            "SELECT attname || '|' || atttypid::regtype FROM pg_attribute WHERE attrelid ="
                + " to_regclass('subject')");
    if (!types.isEmpty()) {
      for (String line :
          database.psql("SET intervalstyle = iso_8601; SELECT row_to_json(t) FROM subject t")) {
        Map<String, Object> row = JSON.readValue(line, new TypeReference<>() {});
        row.replaceAll(
            (name, value) ->
                value != null && types.contains(name + "|bytea")
                    ? HexFormat.of().parseHex(value.toString().substring(2))
                    : value);
        rows.add(row);
      }
    }
    return rows;
  }

  @Override
  public void tamper() throws Exception {
    database.psql("UPDATE subject SET name = 'changed' WHERE id = 1");
  }

  @Override
  public void erase() throws Exception {
    database.psql("DROP TABLE subject, _outfall_receipts");
  }

  @Override
  public Set<String> refusedColumns() {
    return Set.of("x".repeat(70));
  }

  @Override
  public Optional<String> unacceptableText() {
    return Optional.of("concat('a', chr(0))");
  }

  @Override
  public Map<String, String> otherTarget() {
    return Map.of("table", "other");
  }

  /** Also closes the open connections, as a failover to a replica does. */
  @Override
  public AutoCloseable makeReadOnly() throws Exception {
    String setting =
        "SET TRANSACTION READ WRITE; ALTER DATABASE "
            + database.name()
            + " SET default_transaction_read_only = ";
    database.psql(setting + "on");
    closeConnections();
    return () -> database.psql(setting + "off");
  }

  /** Makes the server close its clients' connections, and returns how many there were. */
  int closeConnections() throws Exception {
    return database
        .psql(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname ="
                + " current_database() AND application_name = 'outfall'")
        .size();
  }
}
