package dev.outfall.formats.partition;

import static dev.outfall.formats.encode.ListedRows.rowOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.formats.encode.ListedRows;
import dev.outfall.formats.encode.Selection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

class PartitionTest {
  private static final StructType COLUMNS = StructType.fromDDL("shop STRING, day INT");
  private static final List<Row> ROWS =
      List.of(
          rowOf(null, 0),
          rowOf(null, 0),
          rowOf("", 0),
          rowOf("a", 0),
          rowOf("a", 0),
          rowOf("a", null),
          rowOf("b", null));

  @Test
  void aRunEndsWhereAnyPartitionValueChanges() throws IOException {
    assertThat(runs(ROWS, "shop", "day"))
        .containsExactly(List.of(0L, 1L), List.of(2L), List.of(3L, 4L), List.of(5L), List.of(6L));
  }

  @Test
  void withNoPartitionColumnsAllRowsAreOneRun() throws IOException {
    assertThat(runs(ROWS)).containsExactly(List.of(0L, 1L, 2L, 3L, 4L, 5L, 6L));
  }

  @Test
  void noRowsMakeNoRun() throws IOException {
    assertThat(runs(List.of())).isEmpty();
  }

  @Test
  void aFolderNameEscapesOnlyAscii() {
    assertThat(HiveFolders.name("a=b", "../größe 5%")).isEqualTo("a%3Db=..%2Fgröße 5%25");
    assertThat(HiveFolders.name("a", null)).isEqualTo("a=__HIVE_DEFAULT_PARTITION__");
  }

  @Property(seed = "1", tries = 300)
  void anyValueComesBackFromItsFolderName(@ForAll @CharRange(to = 'ÿ') String value) {
    String escaped = HiveFolders.name("c", value).substring("c=".length());

    assertThat(escaped).doesNotContain("/", "\\", "=", "\0");
    assertThat(HiveFolders.unescape(escaped)).isEqualTo(value);
    assertThat(ExternalCatalogUtils.unescapePathName(escaped)).as("by Spark").isEqualTo(value);
  }

  private static List<List<Long>> runs(List<Row> rows, String... by) throws IOException {
    PartitionRuns runs =
        new PartitionRuns(new ListedRows(COLUMNS, rows), Selection.of(COLUMNS, List.of(by)));
    List<List<Long>> ordinals = new ArrayList<>();
    while (runs.nextRun()) {
      List<Long> run = new ArrayList<>();
      while (runs.next()) {
        run.add(runs.ordinal());
      }
      ordinals.add(run);
    }
    return ordinals;
  }
}
