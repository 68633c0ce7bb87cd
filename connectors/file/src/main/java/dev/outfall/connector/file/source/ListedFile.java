package dev.outfall.connector.file.source;

import dev.outfall.api.connector.Location;
import dev.outfall.formats.partition.HiveFolders;
import java.io.Serializable;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * A file as a listing shows it.
 *
 * @param path from the source's root, so that it stays the same when the project moves; empty if
 *     the root is the file
 */
record ListedFile(String path, long size, Instant modified) implements Serializable {
  /** Source order. Times count to the millisecond, which is all that Spark sees of them. */
  static final Comparator<ListedFile> ORDER =
      Comparator.<ListedFile>comparingLong(file -> file.modified().toEpochMilli())
          .thenComparing(ListedFile::path);

  static ListedFile of(String path, Location.Entry entry) {
    return new ListedFile(path, entry.size(), entry.modified());
  }

  /** Returns the values that {@code key=value} folders give the file's rows. */
  Map<String, Optional<String>> folderValues() {
    Map<String, Optional<String>> values = new LinkedHashMap<>();
    String[] names = path.split("/", -1);
    for (int i = 0; i < names.length - 1; i++) {
      String[] parts = names[i].split("=", 2);
      if (parts.length == 2 && !parts[0].isBlank()) {
        values.put(
            HiveFolders.unescape(parts[0]),
            Optional.of(parts[1])
                .filter(value -> !value.isEmpty() && !value.equals(HiveFolders.NULL))
                .map(HiveFolders::unescape));
      }
    }
    return values;
  }
}
