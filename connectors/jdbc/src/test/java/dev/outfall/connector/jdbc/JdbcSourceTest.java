package dev.outfall.connector.jdbc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.api.OutageException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.option.Option;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.NewColumnsException;
import dev.outfall.api.source.Slice;
import dev.outfall.api.source.SnapshotSource;
import dev.outfall.api.source.Source;
import dev.outfall.api.source.SourceConnector;
import dev.outfall.api.source.SourceContext;
import dev.outfall.api.source.SplitReader;
import dev.outfall.engine.storage.LocalLocation;
import dev.outfall.testkit.SinkFixture;
import dev.outfall.testkit.TestPipeline;
import dev.outfall.testkit.server.PostgresServer;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JdbcSourceTest {
  private static final String SINK =
      "CREATE SINK total AS SELECT count(*) AS n FROM shops WITH (connector = 'memory', type ="
          + " 'overwrite')";

  private final List<Source> created = new ArrayList<>();
  private TestPipeline pipeline;
  private SqliteFixture sqlite;

  @BeforeEach
  void chooseFolder(@TempDir Path folder) {
    pipeline = new TestPipeline(folder).with(new Watched(created));
    sqlite = new SqliteFixture(folder);
  }

  @Test
  void infersPostgresTypesAndReadsThemExactly() throws Exception {
    PostgresFixture postgres = PostgresFixture.create();
    postgres
        .database()
        .psql(
            """
            CREATE DOMAIN price AS numeric(10,2);
            CREATE TABLE shops ("OrderId" bigserial, "a.b" boolean, small smallint, f real, d float8,
              price price, any_number numeric, hundreds numeric(3,-2), huge numeric(50,1), code char(4),
              raw bytea, day date, at timestamptz, clock timestamp, span interval, doc jsonb,
              numbers numeric(4,1)[], addresses inet[]);
            INSERT INTO shops VALUES (9007199254740993, true, -3, 7.05, 'NaN', 7.05, 0.1, 1200, 1.5, 'ab',
              '\\x6869', '1582-10-10', '2024-03-10 10:30:00.123456Z', '2024-03-10 02:30', '1 month 2 hours',
              '{"a":1}', '{1.5,NULL}', '{10.0.0.0/8}');
            ALTER DATABASE %s SET extra_float_digits = -5
            """
                .formatted(postgres.database().name()));
    declare("", postgres, "mode = 'snapshot'");
    assertThat(source().inferColumns())
        .isEqualTo(
            StructType.fromDDL(
                "OrderId BIGINT, `a.b` BOOLEAN, small SMALLINT, f FLOAT, d DOUBLE, price"
                    + " DECIMAL(10,2), any_number DECIMAL(38,18), hundreds DECIMAL(5,0), huge"
                    + " STRING, code STRING, raw BINARY, day DATE, at TIMESTAMP, clock"
                    + " TIMESTAMP_NTZ, span STRING, doc STRING, numbers ARRAY<DECIMAL(4,1)>,"
                    + " addresses ARRAY<STRING>"));
    assertThat(shops())
        .containsExactly(
            "9007199254740993|true|-3|7.05|NaN|7.05|0.100000000000000000|1200|1.5|ab|hi|1582-10-10"
                + "|2024-03-10 10:30:00.123456|2024-03-10 02:30:00|P1MT2H|{\"a\": 1}|[1.5, null]"
                + "|[10.0.0.0/8]");
    assertThat(source().identity())
        .isEqualTo("table shops in postgresql://" + postgres.database().address());
    assertThat(source().refresh()).isEqualTo(Duration.ofMinutes(1));
  }

  @Test
  void convertsAQuerysValuesToTheDeclaredTypes() throws Exception {
    PostgresFixture postgres = PostgresFixture.create();
    postgres.database().psql("CREATE TYPE pair AS (a int, b text)");
    declare(
        "(ID INT, n DOUBLE, at TIMESTAMP, none INTERVAL YEAR TO MONTH, back INTERVAL DAY TO SECOND,"
            + " pair STRUCT<a: INT, b: STRING>, doc MAP<STRING, INT>, has BOOLEAN, zone STRING)",
        postgres,
        TestPipeline.options(
            Map.of(
                "query",
                """
                SELECT 1 AS ignored, 2 AS ignored, '7' AS id, 7.05 AS n, timestamp '2024-01-02 03:04' AS at,
                  interval '0' AS none, interval '-1 day -0.5 s' AS back, ROW(1, 'x')::pair AS pair,
                  '{"k":2}'::jsonb AS doc, '{"k":2}'::jsonb ? 'k' AS has, to_char(now(), 'OF') AS zone -- note
                ;
                """)));
    assertThat(shops())
        .containsExactly(
            "7|7.05|2024-01-02 03:04:00|INTERVAL '0-0' YEAR TO MONTH|INTERVAL '-1 00:00:00.5' DAY"
                + " TO SECOND|{1, x}|{k -> 2}|true|+00");
    // A run keeps a snapshot as a Delta table.
    assertThat(pipeline.problems())
        .hasSize(2)
        .allMatch(problem -> problem.message().contains("Delta has no interval type"));
    assertThat(created.get(0).identity()).matches("query \\w{8} in postgresql://.*");
  }

  @Test
  void givesEachValueThatDoesNotFitAsABadRowWithItsPlace() throws Exception {
    PostgresFixture postgres = PostgresFixture.create();
    postgres
        .database()
        .psql(
            """
            CREATE TABLE shops (id bigint, amount numeric, day date);
            INSERT INTO shops VALUES (4294967297, 1, NULL), (2, 7.051, NULL), (NULL, 1, NULL),
              (4, 1, 'infinity'), (5, 1, '0044-03-15 BC'), (6, 7.050, NULL)
            """);
    String columns = "id INT NOT NULL, amount DECIMAL(10,2), day DATE";
    declare("(" + columns + ")", postgres, "on_error = 'dead_letter'");
    assertThat(shops()).containsExactly("6|7.05|NULL");
    assertThat(badRows(columns))
        .satisfiesExactly(
            bad ->
                assertThat(bad)
                    .isEqualTo(
                        "table shops, row 1|column 'id': '4294967297' is out of range for INT"
                            + "|{\"id\":\"4294967297\",\"amount\":\"1\",\"day\":null}"),
            bad -> assertThat(bad).contains("row 2|column 'amount'", "more decimal places"),
            bad -> assertThat(bad).contains("row 3|column 'id'", "NOT NULL"),
            bad -> assertThat(bad).contains("row 4|column 'day'"),
            bad -> assertThat(bad).contains("row 5|column 'day'"));
  }

  @Test
  void streamsTheRowsOfOneMoment() throws Exception {
    PostgresFixture postgres = PostgresFixture.create();
    postgres.database().psql("CREATE TABLE shops AS SELECT generate_series(1, 2000) AS id");
    declare("(id INT)", postgres);
    List<Object> ids = new ArrayList<>();
    try (SplitReader reader = open("id INT", warning -> {})) {
      assertThat(reader.next(collecting(ids))).isTrue();
      postgres.database().psql("UPDATE shops SET id = -id; INSERT INTO shops VALUES (0)");
      assertThat(
              postgres
                  .database()
                  .psql(
                      "SELECT count(backend_xmin) FROM pg_stat_activity WHERE application_name ="
                          + " 'outfall' AND datname = current_database()"))
          .as("cursors that are still open on the server")
          .containsExactly("1");
      while (reader.next(collecting(ids))) {
        assertThat(ids).last().isEqualTo((long) ids.size());
      }
    }
    assertThat(ids).hasSize(2000);
  }

  @Test
  void refusesWhatNeedsAPersonAndWaitsOutTheRest() throws Exception {
    PostgresFixture postgres = PostgresFixture.create();
    declare("", postgres);
    assertThat(pipeline.problems()).singleElement().asString().contains("there is no table shops");

    postgres
        .database()
        .psql("CREATE TABLE shops (id int, \"Name\" text, \"NAME\" text); CREATE SEQUENCE s");
    assertThat(pipeline.problems()).singleElement().asString().contains("'Name' or 'NAME'");
    declare("(idd INT)", postgres);
    assertThat(ModesCase.refusal(() -> badRows("idd INT")))
        .contains("table shops has no column 'idd'", "did you mean 'id'?");
    assertThat(badRows("NAME STRING")).isEmpty();

    Map.of(
            "SELECT nextval(''s'') AS id", "read-only transaction",
            "DELETE FROM shops RETURNING id", "syntax error",
            "SELECT 1 / (1000 - n) AS id FROM generate_series(1, 1000) n", "division by zero")
        .forEach(
            (query, message) -> {
              declare("(id INT)", postgres, "query = '" + query + "'");
              assertThat(ModesCase.refusal(() -> badRows("id INT"))).contains(message);
            });
    declare("(id INT)", postgres, "query = 'SELECT 1', table = 'shops'");
    assertThat(pipeline.problems()).singleElement().asString().contains("both 'table' and 'query'");

    declare("(id INT)", postgres, "password = 'hunter2'");
    assertThatThrownBy(() -> badRows("id INT"))
        .isInstanceOf(OutageException.class)
        .hasMessageNotContaining("hunter2");
    declare("(id INT)", postgres);
    PostgresServer.shared().stop();
    try {
      assertThatThrownBy(() -> badRows("id INT"))
          .isInstanceOf(OutageException.class)
          .hasMessageContaining("cannot connect");
    } finally {
      PostgresServer.shared().start();
    }
  }

  @Test
  void infersSqliteTypesFromDeclarationsElseFromValues() throws Exception {
    sqlite.sqlite3(
        """
        CREATE TABLE Shops (id INTEGER PRIMARY KEY, "größe" VARCHAR(9), d DOUBLE, price DECIMAL(10, 2),
          open BOOLEAN, raw BLOB, at DATETIME, ratio NUMERIC, mixed, count);
        INSERT INTO Shops VALUES (9007199254740993, '007', 0.1, 7.05, 1, X'6869', '2024-01-02 03:04', 1, 5, 1),
          (2, NULL, NULL, 3, 0, NULL, NULL, 1.5, 'five', NULL)
        """);
    declare("", sqlite);
    assertThat(source().inferColumns())
        .isEqualTo(
            StructType.fromDDL(
                "id BIGINT, `größe` STRING, d DOUBLE, price DECIMAL(10,2), open BOOLEAN, raw"
                    + " BINARY, at STRING, ratio DOUBLE, mixed STRING, count BIGINT"));
    assertThat(shops())
        .containsExactlyInAnyOrder(
            "9007199254740993|007|0.1|7.05|true|hi|2024-01-02 03:04|1.0|5|1",
            "2|NULL|NULL|3.00|false|NULL|NULL|1.5|five|NULL");
    pipeline.sql(
        "CREATE SOURCE shops (N INT, at TIMESTAMP) WITH (query = 'SELECT count(*) n, max(at) at"
            + " FROM shops;', "
            + TestPipeline.options(Map.of("connector", "jdbc", "url", sqlite.options().get("url")))
            + ")");
    assertThat(shops()).containsExactly("2|2024-01-02 03:04:00");
  }

  @Test
  void asksForNewColumnsAndWarnsOfLostOnes() throws Exception {
    sqlite.sqlite3("CREATE TABLE shops (ID INT, added TEXT); INSERT INTO shops VALUES (1, 'a')");
    declare("", sqlite);
    assertThatThrownBy(() -> badRows("id BIGINT, gone DATE"))
        .isInstanceOfSatisfying(
            NewColumnsException.class,
            more ->
                assertThat(more.columns())
                    .isEqualTo(StructType.fromDDL("id BIGINT, gone DATE, added STRING")));
    List<String> warnings = new ArrayList<>();
    List<Object> values = new ArrayList<>();
    try (SplitReader reader = open("id BIGINT, gone DATE, added STRING", warnings::add)) {
      assertThat(reader.next(collecting(values))).isTrue();
    }
    assertThat(values).containsExactly(1L, "a");
    assertThat(warnings)
        .containsExactly("table shops has no column 'gone' any more, so it is null");
  }

  @Test
  void changesNothingInSqliteAndMendsNoText() throws Exception {
    String columns = "id INT, name STRING";
    declare("(" + columns + ")", sqlite);
    assertThat(ModesCase.refusal(() -> badRows(columns))).contains("there is no file");
    assertThat(sqlite.file()).doesNotExist();
    sqlite.sqlite3("CREATE TABLE other (id)");
    assertThat(ModesCase.refusal(() -> badRows(columns))).contains("there is no table shops");

    sqlite.sqlite3(
        "CREATE TABLE shops (id, name); INSERT INTO shops VALUES (1.5, 'a'), (2, CAST(X'FF' AS"
            + " TEXT)), (3, char(65533))");
    assertThat(badRows(columns))
        .satisfiesExactly(
            bad -> assertThat(bad).contains("row 1|column 'id': 1.5 does not fit INT"),
            bad -> assertThat(bad).contains("row 2|column 'name': text that is not UTF-8"));
    declare("(" + columns + ")", sqlite, "query = 'DELETE FROM shops RETURNING *'");
    assertThat(ModesCase.refusal(() -> badRows(columns))).contains("takes one SELECT");
    assertThat(sqlite.sqlite3("SELECT count(*) FROM shops")).containsExactly("3");
  }

  private void declare(String columns, SinkFixture database, String... options) {
    Map<String, String> common = new HashMap<>(database.options());
    common.remove("table");
    common.put("connector", "watched");
    String with =
        Stream.concat(Stream.of(TestPipeline.options(common)), Stream.of(options))
            .collect(joining(", "));
    pipeline.sql("CREATE SOURCE shops " + columns + " WITH (" + with + ");" + SINK);
  }

  private List<String> shops() {
    return pipeline.lines("SELECT * FROM shops");
  }

  /** Returns the source as the engine sets it up. */
  private SnapshotSource source() throws IOException {
    assertThat(pipeline.problems()).isEmpty();
    return (SnapshotSource) created.get(created.size() - 1);
  }

  /** Starts a reading, after checking that the feed offers only one. */
  private SplitReader open(String columns, Consumer<String> warnings) throws Exception {
    Feed feed =
        source()
            .open(new Reading(StructType.fromDDL(columns), LocalLocation.of(pipeline.folder())));
    String position = feed.advance("earlier").orElseThrow();
    assertThat(feed.advance(position)).isEmpty();
    assertThatThrownBy(() -> feed.read(null, "earlier")).isInstanceOf(OutageException.class);
    return ((Slice.Splits) feed.read("earlier", position)).splits().get(0).open(warnings);
  }

  /** Reads every row, and returns the position, reason and record of each bad one. */
  private List<String> badRows(String columns) throws Exception {
    List<String> bad = new ArrayList<>();
    try (SplitReader reader = open(columns, warning -> {})) {
      for (boolean more = true; more; ) {
        try {
          more = reader.next(collecting(new ArrayList<>()));
        } catch (BadRowException e) {
          bad.add(e.position() + "|" + e.reason() + "|" + e.record());
        }
      }
    }
    return bad;
  }

  private static RowBuilder collecting(List<Object> values) {
    return (RowBuilder)
        Proxy.newProxyInstance(
            RowBuilder.class.getClassLoader(),
            new Class<?>[] {RowBuilder.class},
            (proxy, method, arguments) -> values.add(arguments[1]));
  }

  /** The connector under another name, keeping each source that it creates. */
  private record Watched(List<Source> created) implements SourceConnector {
    private static final JdbcSourceConnector REAL = new JdbcSourceConnector();

    @Override
    public String name() {
      return "watched";
    }

    @Override
    public String summary() {
      return REAL.summary();
    }

    @Override
    public List<Option<?>> options() {
      return REAL.options();
    }

    @Override
    public Source create(SourceContext context) {
      Source source = REAL.create(context);
      created.add(source);
      return source;
    }
  }

  private record Reading(StructType columns, Location state) implements FeedContext {
    @Override
    public boolean continuous() {
      return false;
    }

    @Override
    public void warn(String message) {
      throw new AssertionError(message);
    }
  }
}
