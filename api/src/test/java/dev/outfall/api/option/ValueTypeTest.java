package dev.outfall.api.option;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValueTypeTest {
  @ParameterizedTest
  @CsvSource({"5 seconds,PT5S", "500ms,PT0.5S", "2 Mins,PT2M", "1 day,PT24H", "0,PT0S"})
  void readsDurations(String text, Duration expected) {
    assertThat(ValueType.DURATION.parser().apply(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"5", "-1 s", "1.5 s", "3 weeks", "99999999999999999 days", ""})
  void refusesADurationThatWouldBeAGuess(String text) {
    assertThatThrownBy(() -> ValueType.DURATION.parser().apply(text))
        .isInstanceOf(RuntimeException.class);
  }

  @Test
  void readsSizesAndColumnLists() {
    assertThat(ValueType.SIZE.parser().apply("256 MB")).isEqualTo(268_435_456L);
    assertThat(ValueType.COLUMNS.parser().apply("day, unit price ,`a,``b`"))
        .containsExactly("day", "unit price", "a,`b");
    assertThatThrownBy(() -> ValueType.COLUMNS.parser().apply("a,,b"))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void matchesAliasesAndFamiliesInAnyLetterCase() {
    assertThat(Option.of("path", ValueType.TEXT, "").alias("location").match("LOCATION"))
        .contains("");
    Option<String> family = Option.of("fields.*.min", ValueType.TEXT, "");
    assertThat(family.match("Fields.Unit.Price.MIN")).contains("Unit.Price");
    assertThat(family.match("fields.min")).isEmpty();
  }
}
