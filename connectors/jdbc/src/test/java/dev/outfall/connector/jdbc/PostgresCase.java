package dev.outfall.connector.jdbc;

import static java.util.stream.Collectors.joining;

import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Mode;
import dev.outfall.testkit.server.PostgresServer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a new database, and ways to write to its table {@code subject}. */
abstract class PostgresCase {
  static final FlowId FLOW = new FlowId("test", "subject", "subject");

  PostgresServer.Database database;
  Feeder feeder;

  @BeforeEach
  final void createDatabase(@TempDir Path folder) throws Exception {
    PostgresFixture fixture = PostgresFixture.create();
    database = fixture.database();
    feeder = new Feeder(folder, fixture);
  }

  /** Returns the sink itself, for tests that need no rows. */
  final JdbcSink sink(String table, String columns) {
    return new JdbcSink(
        new PostgresDialect(PostgresUrl.parse(database.url()).orElseThrow()),
        TableName.parse(table),
        new RowShape(StructType.fromDDL(columns), Mode.APPEND, List.of()));
  }

  final List<String> columnTypes() throws Exception {
    return database.psql(
        "SELECT attname || ' ' || format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid"
            + " = 'subject'::regclass AND attnum > 0 ORDER BY attnum");
  }

  /** Makes the feeder log in as a new role that has only these rights. */
  final void logInWith(String... rights) throws Exception {
    String role = "writer_" + database.name();
    database.psql(
        "CREATE ROLE "
            + role
            + " LOGIN PASSWORD 'p@ss/w+rd'"
            + Arrays.stream(rights)
                .map(right -> "; GRANT " + right + " TO " + role)
                .collect(joining()));
    feeder.with("url", "postgres://" + role + ":p%40ss%2Fw+rd@" + database.address());
  }
}
