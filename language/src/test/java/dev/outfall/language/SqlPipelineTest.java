package dev.outfall.language;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.RefusedException;
import dev.outfall.api.model.Pipeline;
import dev.outfall.api.model.Setting;
import dev.outfall.api.model.SourceDefinition;
import dev.outfall.api.model.Text;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlPipelineTest {
  @Test
  void readsAWatermarkAndEmitOnWindowClose() {
    Pipeline pipeline =
        SqlPipeline.parse(
            Path.of("."),
            "p.sql",
            """
            create source s (watermark int, watermark for `at` as AT - interval '5' second, at timestamp) with (a = 1);
            create sink k as select window, emit from s close emit /* ! */ on window close with (a = 1);
            create source t (at timestamp, watermark for at as other, watermark for at as at) with (a = 1);
            create source u (at timestamp, watermark for at - interval 5 seconds) with (a = 1);
            """);
    SourceDefinition source = pipeline.sources().get(0);
    assertThat(source.columns())
        .extracting(column -> column.name().value())
        .containsExactly("watermark", "at");
    assertThat(source.watermark().orElseThrow())
        .extracting(mark -> mark.column().value(), mark -> mark.delay().value())
        .containsExactly("at", "interval '5' second");
    assertThat(pipeline.flows().get(0).query().text().value())
        .isEqualTo("select window, emit from s close");
    assertThat(pipeline.sinks().get(0).options())
        .extracting(option -> option.name() + "=" + option.value())
        .containsExactly("a=1", "output_mode=append");
    assertThat(pipeline.problems())
        .extracting(Diagnostic::toString)
        .satisfiesExactly(
            problem -> assertThat(problem).contains("p.sql:3:", "must follow that column"),
            problem -> assertThat(problem).contains("p.sql:3:", "only one watermark"),
            problem -> assertThat(problem).contains("p.sql:4:", "write WATERMARK FOR column AS"));
  }

  private static Pipeline parse(String sql) {
    return SqlPipeline.parse(Path.of("."), "p.sql", sql);
  }

  private static List<String> options(List<Setting> options) {
    return options.stream().map(option -> option.name() + "=" + option.value()).toList();
  }

  @Test
  void readsEachStatementInAnyLetterCase() {
    Pipeline pipeline =
        parse(
            """
            \uFEFF-- a comment; with 'marks\r
            set spark.sql.session.timeZone = Europe/Berlin;
            SET pipeline.name = 'a;b';
            create source `my ``in` (id BIGINT NOT NULL, `unit price` DECIMAL(10, 2) COMMENT 'x', name MAP<STRING, STRUCT<a: INT, b: INT>>)
            with (connector = file, 'odd key' = -1.5, header.X-Id = "v",) FORMAT PLAIN ENCODE CSV (delimiter = '\\t');
            /* nested /* comment; */ */
            CREATE TEMPORARY VIEW v AS SELECT ';' AS a, '🐦' FROM STREAM t;;
            CREATE SINK a FROM STREAM(v) WITH (connector = 'console');
            CREATE SINK b AS WITH c AS (SELECT 1) SELECT * FROM c WITH (connector = 'console');
            CREATE SINK c WITH (connector = 'console');
            CREATE FLOW f AS INSERT INTO c BY NAME SELECT * FROM v
            """);
    assertThat(pipeline.problems()).isEmpty();
    assertThat(options(pipeline.settings()))
        .containsExactly("spark.sql.session.timeZone=Europe/Berlin", "pipeline.name=a;b");
    SourceDefinition source = pipeline.sources().get(0);
    assertThat(source.name().value()).isEqualTo("my `in");
    assertThat(source.columns())
        .extracting(column -> column.name() + "/" + column.type() + "/" + column.nullable())
        .containsExactly(
            "id/BIGINT/false",
            "unit price/DECIMAL(10, 2)/true",
            "name/MAP<STRING, STRUCT<a: INT, b: INT>>/true");
    assertThat(options(source.options()))
        .containsExactly(
            "connector=file",
            "odd key=-1.5",
            "header.X-Id=v",
            "type=PLAIN",
            "format=CSV",
            "delimiter=\t");
    assertThat(pipeline.views().get(0).query().text().value())
        .isEqualTo("SELECT ';' AS a, '🐦' FROM STREAM t");
    assertThat(pipeline.flows())
        .extracting(flow -> flow.name() + ">" + flow.target() + ": " + flow.query())
        .containsExactly(
            "a>a: SELECT * FROM STREAM `v`",
            "b>b: WITH c AS (SELECT 1) SELECT * FROM c",
            "f>c: SELECT * FROM v");
  }

  @Test
  void reportsEveryBrokenStatementAndStillReadsTheRest() {
    Pipeline pipeline =
        parse(
            """
            CREAT SOURCE a WITH (x = 1);
            CREATE SINK b FROM a WITH (x = 1 y = 2);
            CREATE SINK c FROM a WITH (url = ${URL});
            CREATE SOURCE d ("id" INT) WITH (x = 1);
            CREATE SOURCE IF NOT EXISTS e WITH (a = 1);
            CREATE VIEW f AS SELECT 1
            CREATE SINK g FROM f;
            CREATE VIEW h AS SELECT (1;
            CREATE VIEW i AS SELECT 'open;
            """);
    assertThat(
            pipeline.problems().stream()
                .map(Diagnostic::toString)
                .sorted()
                .collect(Collectors.joining("\n", "", "\n")))
        .isEqualTo(
            """
            p.sql:1:1: error: unknown statement
              hint: did you mean CREATE?
            p.sql:2:34: error: the statement cannot go on like this: expected ')' or ','
              hint: write CREATE SINK name [FROM relation | AS query] WITH (option = 'value', ...)
            p.sql:3:34: error: the statement cannot go on like this: expected a word or a quoted string
              hint: a variable goes inside quotes: '${NAME}'
            p.sql:4:18: error: a quoted string cannot stand here: expected a name
              hint: put a name in `backticks`; double quotes make a string
            p.sql:5:8: error: SOURCE IF NOT EXISTS is not supported
              hint: remove IF NOT EXISTS
            p.sql:6:25: error: the statement does not end before the next CREATE
              hint: add ';' here
            p.sql:7:20: error: the statement ends too soon: expected 'WITH'
              hint: write CREATE SINK name [FROM relation | AS query] WITH (option = 'value', ...)
            p.sql:8:25: error: this ( is never closed
            p.sql:9:25: error: this ' is never closed
              hint: inside a string, write a quote as '' and a backslash as \\\\
            """);
    assertThat(pipeline.views()).extracting(view -> view.name().value()).containsExactly("f");
    assertThat(pipeline.unreadable())
        .extracting(Text::value)
        .containsExactly("a", "b", "c", "d", "e", "g", "h", "i");
  }

  @Test
  void refusesDeepNestingInsteadOfOverflowing() {
    assertThat(parse("CREATE SINK s AS SELECT " + "(".repeat(50_000)).problems())
        .singleElement()
        .asString()
        .contains("nested more than 100 deep");
    assertThat(parse("CREATE SOURCE s (a " + "ARRAY<".repeat(50_000) + ") WITH (a = 1)").problems())
        .singleElement()
        .asString()
        .contains("nested more than 100 deep");
  }

  @Test
  void readsTheFilesOfAFolderAndRefusesOneThatIsNotText(@TempDir Path folder) throws IOException {
    Files.writeString(folder.resolve("b.SQL"), "CREATE VIEW b AS SELECT 1");
    Files.writeString(folder.resolve("a.sql"), "CREATE VIEW a AS SELECT 1");
    Files.writeString(folder.resolve("notes.txt"), "not SQL");
    assertThat(PipelineFiles.read(folder).views())
        .extracting(view -> view.name().value())
        .containsExactly("a", "b");
    Files.writeString(folder.resolve("c.sql"), "SELECT", StandardCharsets.UTF_16);
    assertThatThrownBy(() -> PipelineFiles.read(folder))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("c.sql is not UTF-8");
  }

  @Property(seed = "1", tries = 300)
  void anyTextSurvivesAsANameAndAValue(@ForAll("awkward") String text) {
    Pipeline pipeline =
        parse(
            "CREATE SINK `"
                + text.replace("`", "``")
                + "` WITH (k = '"
                + text.replace("\\", "\\\\").replace("'", "''")
                + "')");
    assertThat(pipeline.problems()).isEmpty();
    assertThat(pipeline.sinks().get(0).name().value()).isEqualTo(text);
    assertThat(pipeline.sinks().get(0).options().get(0).value().value()).isEqualTo(text);
  }

  @Property(seed = "2", tries = 1000)
  void anyJumbleGivesAModelOrProblemsInsideTheText(@ForAll("jumble") String sql) {
    assertThat(parse(sql).problems())
        .allSatisfy(
            problem ->
                assertThat(problem.place().end())
                    .isBetween(problem.place().start() + 1, sql.length()));
  }

  @Provide
  Arbitrary<String> awkward() {
    return Arbitraries.of(
            "a", "'", "\"", "`", "\\", ";", "--", "/*", "\n", "(", "🐦", "$", "u0041", " ")
        .list()
        .ofMinSize(1)
        .ofMaxSize(12)
        .map(parts -> String.join("", parts));
  }

  @Provide
  Arbitrary<String> jumble() {
    return Arbitraries.of(
            "CREATE SINK s",
            "CREATE SOURCE",
            "CREATE FLOW f AS INSERT INTO",
            "SET",
            "AS",
            "FROM",
            "WITH",
            "(",
            ")",
            "k = 'v'",
            ",",
            ";",
            "'",
            "<",
            ">",
            "x",
            "BY NAME",
            "/*",
            "🐦")
        .list()
        .ofMaxSize(12)
        .map(parts -> String.join(" ", parts));
  }
}
