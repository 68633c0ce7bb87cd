package dev.outfall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.engine.spark.LastOfKeys;
import dev.outfall.testkit.SharedSpark;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LastOfKeysTest {
  private static final Column COLLISION = functions.raise_error(functions.lit("twice"));
  private static final int NULL = -1;

  private final SparkSession spark = SharedSpark.session();

  /** Each line has different keys, with ";" between them and "=" between spellings of one. */
  static Stream<String> keys() {
    return Stream.of(
        "0L; -1L; 9223372036854775807L",
        "0D = double('-0.0'); double('NaN') = double('inf') - double('inf'); double('inf'); 1D",
        "float('0') = float('-0.0'); float('NaN'); float('-inf')",
        "''; ' '; 'a'; 'A'; 'same prefix 1'; 'same prefix 2'",
        "'a' COLLATE UTF8_LCASE = 'A' COLLATE UTF8_LCASE; 'b' COLLATE UTF8_LCASE",
        "X''; X'00'; X'0000'; X'80'; X'FF'",
        "12345678901234567890.01BD; 12345678901234567890.02BD",
        "struct(0D) = struct(double('-0.0')); struct(double(NULL)); struct(double('NaN'))",
        "array(0D) = array(double('-0.0')); array(); array(double(NULL)); array(0D, 0D)");
  }

  @ParameterizedTest
  @MethodSource("keys")
  void keepsTheLastRowOfEachKeyAndAllWithANullInIt(String keys) {
    List<String> spellings = new ArrayList<>();
    List<Integer> meanings = new ArrayList<>();
    String[] distinct = keys.split(";", -1);
    for (int i = 0; i < distinct.length; i++) {
      for (String spelling : distinct[i].split("=", -1)) {
        spellings.add(spelling);
        meanings.add(i);
      }
    }
    spellings.add("NULL");
    meanings.add(NULL);
    String value =
        IntStream.range(0, spellings.size())
            .mapToObj(i -> " WHEN " + i + " THEN " + spellings.get(i))
            .collect(Collectors.joining("", "CASE choice", " END AS `k.1`"));
    Random random = new Random(keys.hashCode());

    for (int parts : new int[] {1, 3}) {
      boolean isPair = random.nextBoolean();
      List<Row> rows = new ArrayList<>();
      Map<List<Integer>, Integer> last = new HashMap<>();
      for (int n = 0; n < 300; n++) {
        int choice = random.nextInt(spellings.size());
        int second = isPair ? random.nextInt(NULL, 10) : 0;
        rows.add(RowFactory.create(n, choice, second));
        List<Integer> key = List.of(meanings.get(choice), second);
        last.put(key.contains(NULL) ? List.of(n) : key, n);
      }
      Dataset<Row> input = frame(rows, parts).selectExpr("n", value, "nullif(second, -1) AS k2");

      Dataset<Row> kept =
          LastOfKeys.of(input, isPair ? List.of("k2", "k.1") : List.of("k.1"), null);

      assertThat(kept.columns()).isEqualTo(input.columns());
      assertThat(kept.collectAsList())
          .map(row -> row.getInt(0))
          .containsExactlyInAnyOrderElementsOf(last.values());
    }
  }

  @Test
  void onlyAKeyThatComesTwiceCollides() {
    assertThat(checked()).isEmpty();
    assertThat(checked(1, null, 2, null)).hasSize(4);
    assertThatThrownBy(() -> checked(1, 2, 3, 1)).hasMessageContaining("twice");
  }

  private List<Row> checked(Integer... keys) {
    List<Row> rows = Arrays.stream(keys).map(key -> RowFactory.create(0, key, 0)).toList();
    return LastOfKeys.of(frame(rows, 2), List.of("choice"), COLLISION).collectAsList();
  }

  private Dataset<Row> frame(List<Row> rows, int parts) {
    return spark.createDataFrame(
        JavaSparkContext.fromSparkContext(spark.sparkContext()).parallelize(rows, parts),
        StructType.fromDDL("n INT, choice INT, second INT"));
  }
}
