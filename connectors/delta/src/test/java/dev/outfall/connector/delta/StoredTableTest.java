package dev.outfall.connector.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.Slice;
import dev.outfall.api.table.StoredTable;
import dev.outfall.api.table.TableLayout;
import dev.outfall.testkit.server.PythonReaders;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoredTableTest extends DirectTest {
  private static final TableLayout VIEW = TableLayout.plain(true);
  private static final TableLayout STREAM = TableLayout.plain(false);
  private static final String ID = "id BIGINT";
  private static final StructType IDS = StructType.fromDDL(ID);

  private static String ids(long from, long to) {
    return "SELECT id, false FROM range(" + from + ", " + to + ")";
  }

  private static List<String> numbers(long from, long to) {
    return LongStream.range(from, to).mapToObj(Long::toString).toList();
  }

  private static long version(StoredTable stored) throws IOException {
    return stored.latest().orElseThrow().number();
  }

  private static List<String> read(Feed feed, @Nullable String from, String to) throws Exception {
    return text(((Slice.Frame) feed.read(from, to)).frame());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aViewEqualsItsModelAfterEveryRandomBatch(boolean partitioned) throws Exception {
    String columns = "`the key` STRING, n INT, x DOUBLE";
    StructType type = StructType.fromDDL(columns);
    BatchSink sink =
        writer(
            columns,
            partitioned
                ? new TableLayout(true, List.of("THE KEY"), List.of("n"), "", Map.of(), Map.of())
                : VIEW);
    StoredTable stored = open();
    Random random = new Random(4);
    List<String> model = new ArrayList<>();
    for (int step = 0; step < 7; step++) {
      Collections.shuffle(model, random);
      List<String> deleted = List.copyOf(model.subList(0, model.size() / 2));
      List<String> inserted =
          Stream.generate(() -> randomRow(random)).limit(step == 4 ? 0 : 12).toList();
      long before = version(stored);

      commit(
          sink,
          Stream.of(values(deleted, true), values(inserted, false))
              .flatMap(Optional::stream)
              .toArray(String[]::new));

      deleted.forEach(model::remove);
      model.addAll(inserted);

      StoredTable.Changes changes = stored.changes(before, before + 1, type);
      assertThat(version(stored)).isEqualTo(before + 1);
      assertThat(text(stored.rows(before + 1, type))).containsExactlyInAnyOrderElementsOf(model);
      assertThat(changes.deleted().isEmpty()).isEqualTo(deleted.isEmpty());
      assertThat(changes.inserted().isEmpty()).isEqualTo(inserted.isEmpty());
      assertThat(changes.deleted().map(DirectTest::text).orElse(List.of()))
          .containsExactlyInAnyOrderElementsOf(deleted);
      assertThat(changes.inserted().map(DirectTest::text).orElse(List.of()))
          .containsExactlyInAnyOrderElementsOf(inserted);
    }
    assertThat(text(open().rows(version(stored), type))).containsExactlyInAnyOrderElementsOf(model);
    assertThat(text(stored.rows(version(stored), type).where("`the key` = 'a/b' AND n = 1")))
        .containsExactlyInAnyOrderElementsOf(
            model.stream().filter(row -> row.startsWith("a/b|1|")).toList());
    assertThat(lines()).containsExactlyInAnyOrderElementsOf(model);
    assertThat(files(".*keys-.*")).isEmpty();
  }

  private static String randomRow(Random random) {
    return Stream.of(
            List.of("null", "a/b", "ü c"),
            List.of("null", "1"),
            List.of("null", "0.0", "-0.0", "NaN"))
        .map(choices -> choices.get(random.nextInt(choices.size())))
        .collect(Collectors.joining("|"));
  }

  private static Optional<String> values(List<String> rows, boolean deletes) {
    return rows.stream()
        .map(row -> "('" + row.replace("|", "', '") + "')")
        .reduce((left, right) -> left + ", " + right)
        .map(
            list ->
                "SELECT nullif(a, 'null'), int(nullif(b, 'null')), double(nullif(c, 'null')), "
                    + deletes
                    + " FROM VALUES "
                    + list
                    + " AS t(a, b, c)");
  }

  @Test
  void otherClientsReadAViewAndItsChangeFeed() throws Exception {
    BatchSink sink = writer(ID, VIEW);
    commit(sink, ids(0, 3), ids(10, 12));
    commit(sink, "SELECT 1L, true UNION ALL SELECT 5L, false");

    assertThat(lines()).containsExactlyInAnyOrder("0", "2", "5", "10", "11");
    assertThat(changeFeed(2, "id, _change_type")).containsExactlyInAnyOrder("1|delete", "5|insert");
    assertThat(actions("remove")).hasSize(1);
    assertThat(actions("protocol"))
        .map(action -> action.get("minReaderVersion").asInt())
        .containsExactly(1);
    assertThat(Files.readString(table.resolve("_delta_log/%020d.crc".formatted(2))))
        .contains("\"numFiles\":3");

    python("deltalake.DeltaTable(t).update({'id': '7'}, predicate='id = 10')");
    StoredTable.Changes changes = open().changes(1, 3, IDS);
    assertThat(text(changes.deleted().orElseThrow())).containsExactlyInAnyOrder("1", "10");
    assertThat(text(changes.inserted().orElseThrow())).containsExactlyInAnyOrder("5", "7");
  }

  @Test
  void refusesADeleteThatFindsNoRowAndLeavesNothingBehind() throws Exception {
    BatchSink sink = writer(ID, VIEW);
    commit(sink, ids(0, 3));
    List<String> before = files(".*");

    for (String deletes : List.of("SELECT 1L, true FROM range(2)", "SELECT 99L, true")) {
      assertThatThrownBy(() -> commit(sink, deletes, ids(7, 8)))
          .isInstanceOfSatisfying(
              RefusedException.class,
              e -> assertThat(e.hint()).contains("run with --full-refresh totals"))
          .hasMessageContaining("lacks 1 of the rows");
    }
    assertThat(files(".*")).isEqualTo(before);
  }

  @Test
  @Tag("long")
  void rewritesOnlyTheLargeFilesThatHoldDeletedRows() throws Exception {
    String columns = "text STRING, id DOUBLE";
    String rows = "SELECT md5(string(id)), double(id), %s FROM range(%d, %d)";
    BatchSink sink = writer(columns, VIEW);
    commit(sink, rows.formatted(false, 0, 270_000), rows.formatted(false, 270_000, 280_000));
    commit(sink, rows.formatted(true, 5, 260_005));

    assertThat(actions("remove"))
        .map(action -> action.get("path"))
        .containsExactly(actions("add").get(0).get("path"));
    assertThat(lines("SELECT count(*), count(*) FILTER (WHERE id BETWEEN 5 AND 260004) FROM t"))
        .containsExactly("20000|0");
  }

  @Test
  void readsAndDeletesOldRowsInNewColumns() throws Exception {
    commit(
        writer("n INT, s STRUCT<a: INT>, m MAP<STRING, ARRAY<STRUCT<a: FLOAT>>>, old STRING", VIEW),
        "SELECT int(id), struct(int(id) AS a), map('k', array(struct(1.5F AS a))), 'x', false FROM"
            + " range(3)");
    String columns =
        "n BIGINT, s STRUCT<`b c`: STRING, a: DECIMAL(12,2)>, m MAP<STRING, ARRAY<STRUCT<a: DOUBLE,"
            + " z: DATE>>>, d DATE";
    commit(
        writer(columns, VIEW),
        """
        SELECT id, struct(string(null), CAST(id AS DECIMAL(12,2))), map('k', array(struct(1.5D, date(null)))),
          IF(id = 1, null, DATE'0001-01-01'), id = 1 FROM VALUES (1L), (5L) AS t(id)
        """);

    StoredTable stored = open();
    StructType wanted = StructType.fromDDL(columns + ", old STRING, never INT");
    assertThat(text(stored.rows(version(stored), wanted).where("n < 4294967296")))
        .containsExactlyInAnyOrder(
            "0|{null, 0.00}|{k -> [{1.5, null}]}|null|x|null",
            "2|{null, 2.00}|{k -> [{1.5, null}]}|null|x|null",
            "5|{null, 5.00}|{k -> [{1.5, null}]}|0001-01-01|null|null");
    assertThat(text(stored.rows(1, wanted).select("n"))).containsExactlyInAnyOrder("0", "1", "2");
    assertThat(stored.changes(1, 2, wanted).isEmpty()).isTrue();
    assertThat(text(stored.rows(0, wanted))).isEmpty();
  }

  @Test
  void followsItsDeclaration() throws Exception {
    String columns = "id BIGINT, day DATE";
    Map<String, String> first = Map.of("team", "a", "DELTA.checkpointInterval", "50");
    writer(
        columns,
        new TableLayout(false, List.of("day"), List.of(), "one", Map.of("id", "key"), first));
    TableLayout second =
        new TableLayout(
            false,
            List.of("day"),
            List.of("ID"),
            "two",
            Map.of("day", "when"),
            Map.of("tier", "b"));
    assertThat(writer(columns, second).terms().sortColumns()).containsExactly("day", "id");
    writer(columns, second);

    assertThat(actions("metaData")).hasSize(2);
    assertThat(actions("metaData").get(0).at("/configuration/delta.checkpointInterval").asText())
        .isEqualTo("50");
    python(
        """
        table = deltalake.DeltaTable(t)
        assert table.metadata().description == 'two'
        assert [f.metadata for f in table.schema().fields] == [{}, {'comment': 'when'}]
        assert table.metadata().configuration == {'tier': 'b', 'outfall.clusterBy': '["id"]',
            'outfall.maintained': 'true', 'delta.enableExpiredLogCleanup': 'false'}
        assert table.protocol().min_writer_version == 2
        """);
    assertThatThrownBy(() -> writer(columns, STREAM))
        .hasMessageContaining("partitioned by day")
        .isInstanceOfSatisfying(
            RefusedException.class,
            e -> assertThat(e.hint().orElseThrow()).contains("--full-refresh totals"));
  }

  @Test
  void refusesWhatItCannotHonour() throws Exception {
    Map.of(
            "delta.enableDeletionVectors", "true",
            "delta.appendOnly", "true",
            "delta.enableChangeDataFeed", "false",
            "delta.logRetentionDuration", "soon",
            "delta.universalFormat.enabledFormats", "iceberg")
        .forEach(
            (key, value) ->
                assertThatThrownBy(
                        () ->
                            writer(
                                ID,
                                new TableLayout(
                                    true, List.of(), List.of(), "", Map.of(), Map.of(key, value))))
                    .isInstanceOf(RefusedException.class)
                    .hasMessageContaining(key));
    writer(
        "list ARRAY<INT>, _change_type STRING",
        new TableLayout(true, List.of("nope"), List.of("list"), "", Map.of(), Map.of()));

    assertThat(refusals)
        .map(text -> text.split(":", -1)[0])
        .containsExactly("nope", "list", "_change_type");
    assertThat(table).doesNotExist();
  }

  @Test
  void keepsOrderAndStaysLevelThroughCompactionAndVacuum() throws Exception {
    StoredTable stored = open();
    Feed follower = stored.appends(feedContext(ID, true), OptionalLong.empty());
    assertThat(follower.advance(null)).isEmpty();
    BatchSink sink = writer(ID, STREAM);
    assertThat(follower.advance(null)).isEmpty();

    String position = null;
    List<String> followed = new ArrayList<>();
    for (long batch = 0; batch < 40; batch++) {
      // The second file is the larger, which Spark's own scan would read first.
      commit(sink, ids(batch * 50, batch * 50 + 1), ids(batch * 50 + 1, batch * 50 + 50));
      if (batch % 10 == 9) {
        String next = follower.advance(position).orElseThrow();
        followed.addAll(read(follower, position, next));
        position = next;
      }
      stored.maintain(position == null ? 0 : stored.neededBy(position), Duration.ZERO);
      assertThat(files("[^/]*").size()).isLessThan(70);
    }
    assertThat(follower.advance(position)).isEmpty();
    assertThat(followed).isEqualTo(numbers(0, 2000));

    StoredTable fresh = open();
    fresh.maintain(Long.MAX_VALUE, Duration.ZERO);
    Feed late = fresh.appends(feedContext(ID, false), OptionalLong.empty());
    assertThat(read(late, null, late.advance(null).orElseThrow())).isEqualTo(numbers(0, 2000));
    assertThat(files("[^/]*")).hasSizeLessThan(17);
    assertThat(files("_delta_log/.*json")).hasSizeLessThan(11);
    assertThat(lines("SELECT count(*), sum(id) FROM t")).containsExactly("2000|1999000");
    assertThat(sink.receipts(FLOW)).isEqualTo(Map.of(0, new Receipt(1, 39, 0, 1)));
    List<String> before = files(".*");
    fresh.maintain(Long.MAX_VALUE, Duration.ZERO);
    assertThat(files(".*")).isEqualTo(before);
    assertThatThrownBy(() -> fresh.changes(1, 3, IDS))
        .hasMessageContaining("no longer has version 2");
  }

  @Test
  void vacuumSparesWhatIsNeededOrRetained() throws Exception {
    BatchSink sink = writer(ID, VIEW);
    commit(sink, ids(0, 2));
    stage(sink.begin(FLOW), ids(98, 99));
    for (int i = 0; i < 3; i++) {
      commit(sink, "SELECT %dL, true UNION ALL SELECT %dL, false".formatted(i, i + 2));
    }
    List<String> all = files(".*parquet");

    open().maintain(4, Duration.ofHours(1));
    assertThat(files(".*parquet")).isEqualTo(all);

    open().maintain(2, Duration.ZERO);
    assertThat(files(".*parquet")).hasSize(all.size() - 4);
    assertThat(text(open().rows(2, IDS))).containsExactlyInAnyOrder("1", "2");
    assertThat(text(open().changes(2, 4, IDS).deleted().orElseThrow()))
        .containsExactlyInAnyOrder("1", "2");

    Map<String, String> own = Map.of("delta.deletedFileRetentionDuration", "interval 0 seconds");
    writer(ID, new TableLayout(true, List.of(), List.of(), "", Map.of(), own));
    open().maintain(5, Duration.ofHours(1));
    assertThat(files(".*parquet")).hasSize(2);
    assertThat(lines()).containsExactlyInAnyOrder("3", "4");
  }

  @Test
  void compactsEachPartitionInClusterOrder() throws Exception {
    BatchSink sink =
        writer(
            "id BIGINT, odd BOOLEAN",
            new TableLayout(false, List.of("odd"), List.of("id"), "", Map.of(), Map.of()));
    commit(
        sink,
        IntStream.range(0, 16)
            .mapToObj(
                i ->
                    "SELECT id, id %% 2 = 1, false FROM range(%d, %d)"
                        .formatted(30 - 2 * i, 32 - 2 * i))
            .toArray(String[]::new));
    StoredTable stored = open();
    stored.maintain(Long.MAX_VALUE, Duration.ZERO);

    assertThat(files("odd.*")).hasSize(2);
    assertThat(stored.changes(1, 2, IDS).isEmpty()).isTrue();
    assertThat(PythonReaders.parquet(table.resolve("odd=true")))
        .map(row -> row.get("id"))
        .isEqualTo(LongStream.range(0, 16).map(i -> 2 * i + 1).boxed().toList());
  }

  @Test
  void compactionWritesEachByteOnlyAFewTimes() {
    Random random = new Random(1);
    List<DataFile> files = new ArrayList<>();
    long arrived = 0;
    long rewritten = 0;
    for (int commit = 0; commit < 20_000; commit++) {
      long size = 500L + random.nextInt(random.nextInt(50) == 0 ? 500_000 : 5_000);
      arrived += size;
      files.add(DataFile.written("f" + commit, Map.of(), size, "{}"));
      List<DataFile> chosen = Compaction.choose(files, true);
      if (!chosen.isEmpty()) {
        int first = files.indexOf(chosen.get(0));
        assertThat(files.subList(first, first + chosen.size())).isEqualTo(chosen);
        files.removeAll(chosen);
        files.add(first, DataFile.written("c" + commit, Map.of(), DataFile.bytes(chosen), "{}"));
        rewritten += DataFile.bytes(chosen);
      }
      assertThat(files.size()).isLessThan(100);
    }
    assertThat(rewritten).isLessThan(5 * arrived);
  }

  @Test
  void aFeedEndsWhereItStartedAndStopsAtRemovedRowsOrANewTable() throws Exception {
    BatchSink sink = writer(ID, STREAM);
    commit(sink, ids(0, 2));
    commit(sink, ids(2, 4));
    StoredTable stored = open();
    Feed once = stored.appends(feedContext(ID, false), OptionalLong.of(1));
    commit(sink, ids(4, 6));
    python("deltalake.DeltaTable(t).delete('id = 0')");

    String first = once.advance(null).orElseThrow();
    assertThat(read(once, null, first)).containsExactly("2", "3");
    assertThat(once.advance(first)).isEmpty();
    Feed later = stored.appends(feedContext(ID, true), OptionalLong.of(1));
    String second = later.advance(first).orElseThrow();
    assertThat(read(later, first, second)).containsExactly("4", "5");
    assertThatThrownBy(() -> later.advance(second)).hasMessageContaining("version 4 of the table");

    StoredTable.Version old = stored.latest().orElseThrow();
    root().delete();
    assertThat(stored.latest()).isEmpty();
    writer(ID, STREAM);
    assertThat(stored.latest().orElseThrow().table()).isNotEqualTo(old.table());
    assertThatThrownBy(() -> later.advance(first)).hasMessageContaining("made anew");
  }
}
