package dev.outfall.connector.jdbc;

import static dev.outfall.connector.jdbc.Feeder.column;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PostgresBadRowsTest extends PostgresCase {
  @Test
  void setsAsideTextThatAColumnWouldRefuseOrChange() throws Exception {
    database.psql(
        "CREATE TYPE mood AS ENUM ('glad'); CREATE TABLE subject (id bigint, name text, code"
            + " varchar(2), token uuid, mood mood, raw json, tags text[], map jsonb)");
    String columns =
        """
        id,
        CASE id WHEN 1 THEN concat('a', chr(0)) WHEN 2 THEN CAST(X'C3' AS STRING) ELSE 'fine' END AS name,
        IF(id = 3, 'ab ', 'äö') AS code,
        IF(id = 4, '123E4567-E89B-12D3-A456-426614174000', NULL) AS token,
        IF(id = 5, 'cross', 'glad') AS mood,
        IF(id = 6, '{', '{}') AS raw,
        array('a', IF(id = 7, chr(0), 'b')) AS tags,
        map('k', IF(id = 8, chr(0), concat(chr(92), 'u0000'))) AS map
        """;
    assertThat(feeder.rejectedOf(10, columns))
        .satisfiesExactly(
            letter -> assertThat(letter).startsWith("1|column 'name' holds a NUL character"),
            letter -> assertThat(letter).startsWith("2|column 'name': invalid byte sequence"),
            letter -> assertThat(letter).isEqualTo("3|column 'code' is too long for varchar(2)"),
            letter -> assertThat(letter).startsWith("4|column 'token' is a uuid"),
            letter ->
                assertThat(letter)
                    .isEqualTo("5|column 'mood': invalid input value for enum mood: \"cross\""),
            letter ->
                assertThat(letter).startsWith("6|column 'raw': invalid input syntax for type json"),
            letter -> assertThat(letter).startsWith("7|column 'tags' holds a NUL character"),
            letter -> assertThat(letter).startsWith("8|column 'map' holds a NUL character"));
    assertThat(database.psql("SELECT id, length(map->>'k') FROM subject"))
        .containsExactly("0|6", "9|6");
  }

  @Test
  void keepsTimesUpToTheEndsOfTheServersRange() throws Exception {
    String days =
        column(
            "day",
            "date_from_unix_date(-2440588)",
            "date_from_unix_date(-2440589)",
            "date_from_unix_date(2145042905)",
            "date_from_unix_date(2145042906)",
            "NULL");
    String times =
        column(
            "at",
            "timestamp_seconds(-210866803200)",
            "NULL",
            "timestamp_micros(9223372036854775807)",
            "NULL",
            "timestamp_micros(-210866803200000001)");
    assertThat(feeder.rejectedOf(5, "id, " + days + ", " + times))
        .satisfiesExactly(
            letter -> assertThat(letter).startsWith("1|column 'day' is outside"),
            letter -> assertThat(letter).startsWith("3|column 'day' is outside"),
            letter -> assertThat(letter).startsWith("4|column 'at' is outside"));
    assertThat(database.psql("SELECT day, at FROM subject"))
        .containsExactly(
            "4714-11-24 BC|4714-11-24 00:00:00+00 BC",
            "5874897-12-31|294247-01-10 04:00:54.775807+00");
  }

  @Test
  void setsAsideEachRowThatBreaksAConstraintOrThatATriggerStops() throws Exception {
    database.psql(
        """
        CREATE TABLE shops (shop bigint PRIMARY KEY); INSERT INTO shops VALUES (1);
        CREATE TABLE subject (
          id bigint CHECK (id <> 1), key bigint PRIMARY KEY, name text UNIQUE,
          shop bigint REFERENCES shops DEFERRABLE INITIALLY DEFERRED);
        CREATE FUNCTION judge() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          IF NEW.id = 6 THEN RAISE 'not six'; END IF;
          RETURN CASE WHEN NEW.id <> 7 THEN NEW END;
        END $$;
        CREATE TRIGGER judge BEFORE INSERT ON subject FOR EACH ROW EXECUTE FUNCTION judge()
        """);
    String columns =
        """
        id, CASE id WHEN 2 THEN NULL WHEN 3 THEN 0 ELSE id END AS key, IF(id = 4, 2, 1) AS shop,
        concat_ws('', transform(sequence(0, CASE id WHEN 5 THEN 60 WHEN 8 THEN 600 ELSE 0 END), n -> sha2(concat(id, '/', n), 256))) AS name
        """;
    assertThat(feeder.rejectedOf(10, columns))
        .noneMatch(letter -> letter.contains("line"))
        .satisfiesExactly(
            letter -> assertThat(letter).startsWith("1|").contains("subject_id_check"),
            letter -> assertThat(letter).startsWith("2|null value in column \"key\""),
            letter -> assertThat(letter).startsWith("3|duplicate key").contains("(key)=(0)"),
            letter -> assertThat(letter).startsWith("4|").contains("foreign key"),
            letter -> assertThat(letter).startsWith("5|index row size"),
            letter -> assertThat(letter).isEqualTo("6|not six"),
            letter -> assertThat(letter).isEqualTo("7|a trigger on the table dropped the row"),
            letter -> assertThat(letter).startsWith("8|index row requires"));
    assertThat(database.psql("SELECT id, key FROM subject ORDER BY id"))
        .containsExactly("0|0", "9|9");
  }

  @Test
  void findsBadRowsAmongManyBuffersOfGoodOnes() throws Exception {
    database.psql("CREATE TABLE subject (id bigint CHECK (id <> 12345), name text)");
    assertThat(
            feeder.rejectedOf(
                20_000,
                "id, concat(repeat('x', IF(id = 7, 500000, 20)), IF(id = 19999, chr(0), '')) AS"
                    + " name"))
        .map(letter -> letter.substring(0, 5))
        .containsExactly("12345", "19999");
    assertThat(database.psql("SELECT count(DISTINCT id), count(*), max(length(name)) FROM subject"))
        .containsExactly("19998|19998|500000");
  }
}
