package dev.outfall.connector.file.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.Slice;
import dev.outfall.api.source.Split;
import dev.outfall.api.source.SplitReader;
import dev.outfall.engine.storage.LocalLocation;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.Format;
import dev.outfall.testkit.TestPipeline;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileSnapshotTest {
  private static final StructType COLUMNS = new StructType().add("id", DataTypes.IntegerType);

  @TempDir Path folder;
  private long clock;

  private record Flow(StructType columns, Location state, boolean continuous)
      implements FeedContext {
    @Override
    public void warn(String message) {}
  }

  private Feed open(String path, String reading, StructType columns) {
    FileTree tree = FileTree.of(path, written -> LocalLocation.locate(folder, written));
    FileSource files =
        new FileSource(
            tree,
            new TextFiles(tree, Format.csv(",", true)),
            Columns.Basis.DECLARED,
            new FileFeed.Policy(1, 1, Duration.ZERO, false));
    return new FileSnapshot(files, reading, Duration.ofMinutes(1))
        .open(new Flow(columns, LocalLocation.of(folder.resolve("state")), false));
  }

  private Feed open(String path) {
    return open(path, "", COLUMNS);
  }

  private void write(String name, String content) throws IOException {
    Files.setLastModifiedTime(
        new TestPipeline(folder).write(name, content), FileTime.fromMillis(++clock));
  }

  private static List<Object> ids(Slice slice) throws Exception {
    List<Object> ids = new ArrayList<>();
    RowBuilder row =
        (RowBuilder)
            Proxy.newProxyInstance(
                RowBuilder.class.getClassLoader(),
                new Class<?>[] {RowBuilder.class},
                (proxy, method, arguments) -> ids.add(arguments[1]));
    for (Split split : ((Slice.Splits) slice).splits()) {
      try (SplitReader reader = split.open(warning -> {})) {
        while (reader.next(row)) {}
      }
    }
    return ids;
  }

  @Test
  void eachPositionIsAllFilesAsTheyAre() throws Exception {
    write("in/a", "id\n1\n");
    write("in/b", "id\n2\n");
    String first = open("in").advance(null).orElseThrow();
    assertThat(ids(open("in").read(null, first))).containsExactly(1L, 2L);
    assertThat(open("in").advance(first)).isEmpty();
    assertThat(open("in", "other options", COLUMNS).advance(first)).isPresent();
    assertThat(open("in", "", COLUMNS.add("more", DataTypes.StringType)).advance(first))
        .isPresent();

    write("in/a", "id\n3\n");
    String second = open("in").advance(first).orElseThrow();
    assertThat(ids(open("in").read(first, second))).containsExactly(2L, 3L);

    Files.delete(folder.resolve("in/a"));
    write("in/b", "");
    assertThat(ids(open("in").read(second, open("in").advance(second).orElseThrow()))).isEmpty();
  }

  @Test
  void aChangeDuringTheReadingIsAnOutage() throws Exception {
    write("in/a", "id\n1\n");
    Feed feed = open("in");
    String position = feed.advance(null).orElseThrow();
    Slice slice = feed.read(null, position);
    write("in/a", "id\n2\n");

    assertThatThrownBy(() -> ids(slice))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("in/a was changed");
    assertThatThrownBy(() -> feed.read(null, position))
        .isInstanceOf(IOException.class)
        .hasMessage("in changed while it was being read");
  }

  @Test
  void aPathThatNamesNothingIsNoEmptyTable() throws Exception {
    assertThatThrownBy(() -> open("in").advance(null))
        .isInstanceOf(RefusedException.class)
        .hasMessage("in does not exist");
    Files.createDirectory(folder.resolve("in"));
    assertThatThrownBy(() -> open("in/*.csv").advance(null))
        .isInstanceOf(RefusedException.class)
        .hasMessage("in/*.csv matches no file");
    assertThat(open("in").advance(null)).isPresent();
  }

  @Test
  void aPipelineReadsItAndRefusesTheOtherModesOptions() throws Exception {
    String source =
        "CREATE SOURCE s WITH (connector = 'file', path = 'in/*.csv', %s);"
            + " CREATE SOURCE n WITH (connector = 'numbers', rows = 1);"
            + " CREATE SINK out FROM n WITH (connector = 'memory')";
    TestPipeline pipeline = new TestPipeline(folder);
    write("in/a.csv", "id,name\n1,a\n");
    write("in/b.csv", "name,id\nb,2\n");

    assertThat(
            pipeline
                .sql(source.formatted("mode = 'snapshot', refresh = '5 seconds'"))
                .lines("SELECT * FROM s ORDER BY id"))
        .containsExactly("1|a", "2|b");
    assertThat(pipeline.sql(source.formatted("refresh = '5 seconds'")).problems())
        .singleElement()
        .asString()
        .contains("'refresh' applies only to mode 'snapshot'");
    assertThat(
            pipeline.sql(source.formatted("mode = 'snapshot', maxFilesPerTrigger = 1")).problems())
        .singleElement()
        .asString()
        .contains("applies only to mode 'stream'");
  }
}
