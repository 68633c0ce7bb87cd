package dev.outfall.connector.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableNameTest {
  @Test
  void splitsAtADotOutsideQuotes() {
    assertThat(TableName.parse("Sales.\"a.\"\"b\""))
        .isEqualTo(new TableName(new Identifier("Sales", false), new Identifier("a.\"b", true)))
        .hasToString("Sales.\"a.\"\"b\"");
  }

  @Test
  void foldsOnlyUnquotedAsciiLetters() {
    assertThat(TableName.parse("Ölpreis INDEX").table().spellings())
        .containsExactly("Ölpreis INDEX", "Ölpreis index");
    assertThat(TableName.parse("\"Orders\"").table().spellings()).containsExactly("Orders");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a.", ".a", "a.b.c", "\"a", "a\"b", "\"\"", "a\0b"})
  void refusesAnythingElse(String text) {
    assertThatThrownBy(() -> TableName.parse(text)).isInstanceOf(IllegalArgumentException.class);
  }
}
