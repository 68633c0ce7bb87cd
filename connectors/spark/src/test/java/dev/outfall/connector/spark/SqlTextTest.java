package dev.outfall.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.api.RefusedException;
import dev.outfall.testkit.SharedSpark;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.Test;

class SqlTextTest {
  @Property(tries = 60, seed = "1")
  void aVariablesValueStaysAValue(
      @ForAll
          @Chars({'a', '\'', '"', '`', '\\', ';', '-', '/', '*', '\n', 'r', ' '})
          @StringLength(min = 1, max = 8)
          String value) {
    String script = "";
    for (String before : List.of("SELECT ", " AS a, 'x", "' AS b, \"y", "\" AS `z")) {
      script += before;
      script += SqlText.quote(script, value);
    }

    List<String> statements = SqlText.statements(script + "` /* ; */; -- ;", path -> path);

    assertThat(statements).hasSize(1);
    Dataset<Row> rows = SharedSpark.session().sql(statements.get(0));
    assertThat(rows.first()).isEqualTo(RowFactory.create(value, "x" + value, "y" + value));
    assertThat(rows.columns()[2]).isEqualTo("z" + value);
  }

  @Test
  void refusesAVariableWhereItCouldEndACommentOrEscapeAQuote() {
    for (String before : List.of("-- ", "/* ", "r'", "'\\")) {
      assertThatThrownBy(() -> SqlText.quote(before, "x"))
          .as(before)
          .isInstanceOf(RefusedException.class);
    }
  }
}
