package dev.outfall.language;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.model.Pipeline;
import dev.outfall.api.model.TableDefinition;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableStatementsTest {
  private static Pipeline parse(String sql) {
    return SqlPipeline.parse(Path.of("."), "p.sql", sql);
  }

  @Test
  void readsATablesClausesInAnyOrder() {
    Pipeline pipeline =
        parse(
            """
            create or refresh materialized view if not exists `row` (type map<string, int> comment 'kinds',
              constraint small expect (type['a'] < 5 and (true)) on violation fail update)
            using delta comment 'it''s' cluster by (a, b) tblproperties (x.y = 1) with (trigger = '1 s') as with c as (select 1) select * from c
            """);

    assertThat(pipeline.problems()).isEmpty();
    TableDefinition view = pipeline.tables().get(0);
    assertThat(
            List.of(
                view.name(),
                view.viewQuery(),
                view.clusterBy(),
                view.comment(),
                view.properties(),
                view.options(),
                view.columns().get(0).comment()))
        .hasToString(
            "[row, Optional[with c as (select 1) select * from c], [a, b], Optional[it's], [x.y],"
                + " [trigger], Optional[kinds]]");
    assertThat(view.expectations())
        .hasToString("[Expectation[name=small, condition=type['a'] < 5 and (true), action=FAIL]]");
  }

  @Test
  void endsEachExpressionOfAutoCdcAtTheNextClause() {
    FlowDefinition flow =
        parse(
                """
                CREATE FLOW f AS AUTO CDC INTO t FROM s KEYS (id, keys) IGNORE NULL UPDATES
                APPLY AS DELETE WHEN CASE WHEN sequence = 1 THEN true END SEQUENCE BY sequence, f(a, b) COLUMNS * EXCEPT (op) STORED AS SCD TYPE 2 TRACK HISTORY ON a, b
                """)
            .flows()
            .get(0);

    FlowDefinition.AutoCdc cdc = (FlowDefinition.AutoCdc) flow.form();
    assertThat(
            List.of(
                flow.query(),
                cdc.keys(),
                cdc.deleteWhen().get(),
                cdc.sequence(),
                cdc.columns().names(),
                cdc.history().get().names()))
        .hasToString(
            "[SELECT * FROM STREAM `s`, [id, keys], CASE WHEN sequence = 1 THEN true END, sequence,"
                + " f(a, b), [op], [a, b]]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "CREATE STREAMING TABLE t (CONSTRAINT c EXPECT (a) ON VIOLATION DROP) AS SELECT 1 | ON"
            + " VIOLATION DROP ROW",
        "CREATE SINK t (CONSTRAINT c CHECK (a)) FROM v WITH (a = 1)                       |"
            + " CONSTRAINT name EXPECT",
        "CREATE STREAMING TABLE t USING parquet AS SELECT 1                               | are"
            + " Delta tables",
        "CREATE FLOW f AS AUTO CDC INTO t FROM s KEYS (id)                                |"
            + " SEQUENCE BY expression",
        "CREATE FLOW f AS AUTO CDC INTO t FROM s KEYS (id) SEQUENCE BY a TRACK HISTORY ON b |"
            + " STORED AS SCD TYPE 2"
      })
  void saysHowToWriteWhatItCannotRead(String sql, String advice) {
    assertThat(parse(sql).problems()).singleElement().asString().contains(advice);
  }
}
