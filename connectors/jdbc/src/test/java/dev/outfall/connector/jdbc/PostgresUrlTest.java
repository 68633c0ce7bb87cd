package dev.outfall.connector.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:postgresql://db:6432/shop?password=secret | db:6432/shop
          postgresql://ann:secret@db/shop                | db:5432/shop
          postgres://ann:secret@db:5432/shop?sslmode=require | db:5432/shop
          jdbc:postgresql://one,[::1]:5433/shop          | one:5432,[::1]:5433/shop
          jdbc:postgresql:shop                           | localhost:5432/shop
          postgresql://db/my%20shop+1                    | db:5432/my+shop%2B1
          postgresql://ann@db?ssl                        | db:5432/
          """)
  void spellsAnAddressOneWayAndWithoutTheLogin(String url, String address) {
    assertThat(PostgresUrl.parse(url).orElseThrow()).hasToString("postgresql://" + address);
  }

  @Test
  void decodesEachStyleByItsOwnRules() {
    assertThat(properties("postgresql://ann%40x:a+b%2F:@c@db/shop?application_name=x+y"))
        .isEqualTo(Map.of("user", "ann@x", "password", "a+b/:@c", "ApplicationName", "x+y"));
    assertThat(properties("jdbc:postgresql://db/shop?user=ann&password=a+b%26@/=&ssl"))
        .isEqualTo(Map.of("user", "ann", "password", "a b&@/=", "ssl", "true"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:mysql://db/shop",
        "jdbc:postgres//db/shop?password=secret",
        "jdbc:postgresql:/db/shop?password=secret",
        "jdbc:postgresql://db/shop;password=secret",
        "jdbc:postgresql://db/shop&password=secret",
        "jdbc:postgresql://db/shop?user=ann;password=secret",
        "jdbc:postgresql://db/shop?user=ann?password=secret",
        "jdbc:postgresql://db/shop?password=100%",
        "postgresql://ann:12/secret@db/shop",
        "postgresql://ann:12?secret@db/shop",
        "postgresql://ann:secret/shop",
        "postgresql://ann:99999/shop",
        "postgresql:///shop?host=elsewhere"
      })
  void refusesAUrlWhosePartsAreInDoubt(String url) {
    assertThat(PostgresUrl.parse(url)).isEmpty();
  }

  private static Map<String, String> properties(String url) {
    return PostgresUrl.parse(url).orElseThrow().properties();
  }
}
