package dev.outfall.engine.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.connector.Location;
import dev.outfall.engine.storage.LocalLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;

class KeyRunTest {
  @Property(tries = 40, seed = "5")
  void mergedRunsHoldEachKeysLastWrite(
      @ForAll @Size(min = 1, max = 5)
          List<@Size(max = 30) Map<@LongRange(min = -20, max = 20) Long, Boolean>> batches,
      @ForAll boolean keepsDeleted)
      throws IOException {
    Location folder = LocalLocation.of(Files.createTempDirectory("keys"));
    try {
      Map<Long, KeyWrite> last = new TreeMap<>();
      KeyRun merged = KeyRun.write(folder, List.of());
      for (int batch = 0; batch < batches.size(); batch++) {
        Map<Long, KeyWrite> writes = new TreeMap<>();
        for (Map.Entry<Long, Boolean> key : batches.get(batch).entrySet()) {
          writes.put(
              key.getKey(),
              new KeyWrite(key.getKey(), batch, batch - 1, key.getKey() * batch, key.getValue()));
        }
        last.putAll(writes);
        merged = KeyRun.merge(folder, merged, KeyRun.write(folder, writes.values()), keepsDeleted);
      }

      List<KeyWrite> read = new ArrayList<>();
      merged.open(folder).drain(read::add);
      assertThat(read)
          .isEqualTo(
              last.values().stream().filter(write -> keepsDeleted || !write.deleted()).toList());
    } finally {
      folder.delete();
    }
  }
}
