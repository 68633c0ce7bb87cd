package dev.outfall.connector.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.api.RefusedException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresSchemaTest extends PostgresCase {
  @Test
  void createsNaturalTypes() throws Exception {
    sink(
            "subject",
            "a TINYINT, b FLOAT, c DECIMAL(10,2), d TIMESTAMP, e TIMESTAMP_NTZ, f INTERVAL DAY, g"
                + " ARRAY<DECIMAL(5,1)>, h ARRAY<ARRAY<INT>>, i MAP<STRING, INT>")
        .prepare(FLOW);
    assertThat(columnTypes())
        .containsExactly(
            "a smallint",
            "b real",
            "c numeric(10,2)",
            "d timestamp with time zone",
            "e timestamp without time zone",
            "f interval",
            "g numeric(5,1)[]",
            "h jsonb",
            "i jsonb");
  }

  @Test
  void widensColumnsAndKeepsTheirValues() throws Exception {
    database.psql(
        "CREATE TABLE subject (a smallint, b integer[], c real, d numeric(4,2), e numeric(9,4), f"
            + " numeric(3)); INSERT INTO subject VALUES (1, '{2}', 0.5, 12.34, 1.2345, 999)");
    sink(
            "subject",
            "a INT, b ARRAY<BIGINT>, c DOUBLE, d DECIMAL(4,3), e DECIMAL(9,2), f INT, g DATE")
        .prepare(FLOW);
    assertThat(columnTypes())
        .containsExactly(
            "a integer",
            "b bigint[]",
            "c double precision",
            "d numeric(5,3)",
            "e numeric(11,4)",
            "f numeric(10,0)",
            "g date");
    assertThat(database.psql("SELECT * FROM subject"))
        .containsExactly("1|{2}|0.5|12.340|1.2345|999|");
  }

  @Test
  void refusesEachTypeThatWouldChangeAValue() throws Exception {
    database.psql(
        "CREATE DOMAIN small AS integer CHECK (VALUE < 10); CREATE DOMAIN seconds AS"
            + " timestamptz(0)");
    String pairs =
        """
        numeric(5,0) | DECIMAL(3,2)
        numeric(5,0) | DECIMAL(10,2)
        numeric(30,-2) | INT
        numeric | DOUBLE
        bigint | DECIMAL(10,2)
        double precision | BIGINT
        double precision | DECIMAL(10,2)
        timestamp | TIMESTAMP
        timestamptz | TIMESTAMP_NTZ
        timestamptz(0) | TIMESTAMP
        timestamp(3)[] | ARRAY<TIMESTAMP_NTZ>
        interval day | INTERVAL DAY TO SECOND
        date | TIMESTAMP
        char(5) | STRING
        text | INT
        integer | ARRAY<INT>
        integer[] | ARRAY<ARRAY<INT>>
        small | BIGINT
        seconds | TIMESTAMP
        """;
    for (String pair : pairs.lines().toList()) {
      String[] types = pair.split(" \\| ", 2);
      database.psql("DROP TABLE IF EXISTS subject; CREATE TABLE subject (amount " + types[0] + ")");
      assertThatThrownBy(() -> sink("subject", "added INT, amount " + types[1]).prepare(FLOW), pair)
          .isInstanceOf(RefusedException.class)
          .hasMessageContainingAll("column 'amount'", "cannot hold every " + types[1]);
    }
    assertThat(columnTypes()).containsExactly("amount seconds");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          CREATE TABLE subject (id bigint, shop text NOT NULL) | column 'shop' of table "public"."subject" is NOT NULL
          CREATE DOMAIN d AS text NOT NULL; CREATE TABLE subject (id bigint, shop d) | column 'shop' of table "public"."subject" is NOT NULL
          CREATE TABLE subject (id bigint GENERATED ALWAYS AS (1) STORED) | column 'id' of table "public"."subject" is generated
          CREATE TABLE subject ("ID" bigint, "Id" bigint) | column 'id' could be 'ID' or 'Id'
          CREATE TABLE subject (id integer); CREATE VIEW v AS TABLE subject | cannot widen column 'id' from integer to bigint
          CREATE VIEW subject AS SELECT 1::bigint AS id | is not an ordinary or partitioned table
          CREATE UNLOGGED TABLE subject (id bigint) | is unlogged
          """)
  void refusesATableThatCannotTakeTheRows(String definition, String message) throws Exception {
    database.psql(definition);
    assertThatThrownBy(() -> sink("subject", "id BIGINT").prepare(FLOW))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining(message);
  }

  @Test
  void writesToTheTypesAndColumnsOfAUsersOwnTable() throws Exception {
    database.psql(
        """
        CREATE TYPE mood AS ENUM ('glad', 'sad');
        CREATE DOMAIN cents AS numeric(12,2) CHECK (VALUE >= 0);
        CREATE DOMAIN price AS cents;
        CREATE DOMAIN prices AS price[];
        CREATE TABLE subject (
          serial bigint GENERATED ALWAYS AS IDENTITY, gone int, "ID" numeric, twice numeric GENERATED ALWAYS AS ("ID" * 2) STORED,
          shop text NOT NULL DEFAULT 'main', note text DEFAULT 'none', ratio double precision, tiny real, whole bigint,
          code varchar(3), token uuid, mood mood, moods mood[], raw json, point json, price price, prices prices, at timestamptz(6)
        ) PARTITION BY LIST (shop);
        CREATE TABLE main PARTITION OF subject DEFAULT;
        ALTER TABLE subject DROP gone
        """);
    feeder
        .query(
            1,
            """
            id + 9007199254740993 AS id, CAST(NULL AS STRING) AS note, 5 AS ratio, 3S AS tiny, 12BD AS whole, 'äö🐦' AS code,
            'f23e4567-e89b-12d3-a456-426614174000' AS token, 'glad' AS mood, array('sad', NULL) AS moods, '{"b":  1, "a": 2}' AS raw,
            named_struct('x', 1) AS point, 7.5 AS price, array(1, 2) AS prices, TIMESTAMP '2024-03-10T10:30:00.000001Z' AS at
            """)
        .run()
        .succeeded();
    assertThat(database.psql("SELECT * FROM subject"))
        .containsExactly(
            "1|9007199254740993|18014398509481986|main||5|3|12|äö🐦|f23e4567-e89b-12d3-a456-426614174000|glad|{sad,NULL}|{\"b\":"
                + "  1, \"a\": 2}|{\"x\":1}|7.50|{1.00,2.00}|2024-03-10 10:30:00.000001+00");
    feeder.assertVerified();
  }

  @Test
  void saysThatTextInJsonbCannotBeCompared() throws Exception {
    database.psql("CREATE TABLE subject (body jsonb)");
    feeder.query(1, "'{\"b\":1,\"a\":2}' AS body").run().succeeded();
    assertThat(database.psql("SELECT * FROM subject")).containsExactly("{\"a\": 2, \"b\": 1}");
    assertThat(feeder.verify().detail()).contains("column 'body' is jsonb", "cannot be compared");
  }

  @Test
  void readsAStoredValueThatDoesNotFitAsADifference() throws Exception {
    database.psql(
        "CREATE TABLE subject (n bigint, amount numeric, f float8, day date, at timestamptz, span"
            + " interval, list int[])");
    feeder
        .query(
            1,
            "1 AS n, 7.05 AS amount, 0.5F AS f, DATE '2024-01-01' AS day, TIMESTAMP '2024-01-01' AS"
                + " at, INTERVAL 1 DAY AS span, array(1) AS list")
        .run()
        .succeeded();
    database.psql(
        """
        INSERT INTO subject (n) VALUES (4294967297);
        INSERT INTO subject (amount) VALUES (7.051), (17.05), ('NaN');
        INSERT INTO subject (f) VALUES (0.1);
        INSERT INTO subject (day) VALUES ('infinity'), ('-infinity');
        INSERT INTO subject (at) VALUES ('infinity'), ('-infinity');
        INSERT INTO subject (span) VALUES ('1 month 1 day');
        INSERT INTO subject (list) VALUES ('{{1}}')
        """);
    var verdict = feeder.verify();
    assertThat(List.of(verdict.missing(), verdict.unexpected())).containsExactly(0L, 11L);
    assertThat(verdict.unexpectedRows())
        .contains(
            "row 2: column 'n': 4294967297 does not fit INT",
            "row 3: column 'amount': 7.051 does not fit DECIMAL(3,2)");
  }

  @Test
  void keepsNamesAndPutsReceiptsBesideTheTable() throws Exception {
    feeder
        .with("table", "My Shop.\"a.b?\"\"; --\"")
        .query(1, "id AS `what? {fn x}`")
        .run()
        .succeeded();
    assertThat(
            database.psql(
                "SELECT \"what? {fn x}\", target_table FROM \"My Shop\".\"a.b?\"\"; --\", \"My"
                    + " Shop\"._outfall_receipts"))
        .containsExactly("0|a.b?\"; --");
    feeder.assertVerified();
  }

  @Test
  void findsATableOnTheSearchPathByItsFoldedName() throws Exception {
    database.psql(
        "CREATE SCHEMA sales; CREATE TABLE sales.orders (id bigint); ALTER DATABASE "
            + database.name()
            + " SET search_path = public, sales");
    sink("Orders", "id BIGINT").prepare(FLOW);
    sink("Sales.\"Orders\"", "id BIGINT").prepare(FLOW);
    assertThat(
            database.psql(
                "SELECT schemaname || '.' || tablename FROM pg_tables WHERE tableowner = user AND"
                    + " schemaname IN ('public', 'sales', 'Sales')"))
        .containsExactlyInAnyOrder("sales.orders", "sales.Orders", "sales._outfall_receipts");
  }

  @Test
  void refusesNamesThatTheServerWouldCutOrReserves() throws Exception {
    assertThat(
            feeder
                .with("table", "ä".repeat(32))
                .query(1, "id AS xmin, id AS `" + "ö".repeat(32) + "`, id AS XMAX")
                .problems())
        .satisfiesExactlyInAnyOrder(
            problem -> assertThat(problem.message()).contains("ä".repeat(32), "63 bytes"),
            problem -> assertThat(problem.message()).contains("ö".repeat(32), "63 bytes"),
            problem -> assertThat(problem.message()).contains("'xmin'", "system column"));
  }

  @Test
  void needsNoRightsBeyondRowsWhereTheTablesExist() throws Exception {
    feeder.query(1, "id").run().succeeded();
    logInWith("INSERT ON subject", "SELECT, INSERT, UPDATE ON _outfall_receipts");
    feeder.query(2, "id").run().succeeded();
    assertThat(feeder.query(3, "id, 1 AS added").run().refused())
        .contains("cannot add column 'added'", "must be owner", "ALTER TABLE");
    assertThat(database.psql("SELECT * FROM subject")).containsExactly("0", "1");
  }

  @Test
  void refusesRowLevelSecurity() throws Exception {
    database.psql(
        "CREATE TABLE subject (id bigint); ALTER TABLE subject ENABLE ROW LEVEL SECURITY");
    logInWith("ALL ON subject");
    assertThat(feeder.query(1, "id").run().refused()).contains("row-level security");
  }
}
