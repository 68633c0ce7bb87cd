package dev.outfall.connector.delta;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class DeltaRetentionTest extends TableTest {
  @Test
  void aSinkDeletesWhatItReplacedButNotWhatOthersMayNeed() throws IOException {
    send(1, "0 AS k, id", "type = 'upsert'", "primary_key = 'k'").run().succeeded();
    Path replaced = table.resolve(files("[^/]*\\.parquet").get(0));
    Path uncommitted = stray("a.parquet", 6);
    Path abandoned = stray("b.parquet", 8);
    Path hidden = stray("_notes/c.parquet", 8);

    send(2, "0 AS k, id", "type = 'upsert'", "primary_key = 'k'").run().succeeded();
    assertThat(replaced).exists();
    assertThat(abandoned).exists();

    send(3, "0 AS k, id", "type = 'upsert'", "primary_key = 'k'", "retention = '1 ms'")
        .run()
        .succeeded();
    assertThat(replaced).doesNotExist();
    assertThat(abandoned).doesNotExist();
    assertThat(uncommitted).exists();
    assertThat(hidden).exists();
    assertThat(lines()).containsExactly("0|2");
  }

  private Path stray(String name, int daysOld) throws IOException {
    return Files.setLastModifiedTime(
        pipeline.write("table/" + name, "PAR1"),
        FileTime.from(Instant.now().minus(Duration.ofDays(daysOld))));
  }
}
