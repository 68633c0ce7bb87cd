package dev.outfall.connector.delta;

import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A listing of a table's log, oldest first. */
record LogFolder(Location folder, List<Location.Entry> files) {
  static final String NAME = "_delta_log";

  private static final Pattern NUMBERED = Pattern.compile("\\.?(\\d{20})\\.(.+)");

  static LogFolder list(Location root) throws IOException {
    Location folder = root.resolve(NAME);
    return new LogFolder(folder, folder.list());
  }

  static Location entry(Location root, long version) {
    String digits = Long.toString(version);
    return root.resolve(NAME + "/" + "0".repeat(20 - digits.length()) + digits + ".json");
  }

  /** Returns when each version was committed. */
  NavigableMap<Long, Instant> entries() {
    return versionsOf("json");
  }

  NavigableSet<Long> checkpoints() {
    return versionsOf("checkpoint.parquet").navigableKeySet();
  }

  Instant firstEntryTime() {
    return entries().values().stream().findFirst().orElse(Instant.EPOCH);
  }

  /**
   * Deletes all that belongs to earlier versions, oldest first so that no gap opens.
   *
   * @param abandoned drafts from before this time go too
   */
  void deleteBefore(long version, Instant abandoned) throws IOException {
    for (Location.Entry file : files) {
      Matcher name = NUMBERED.matcher(file.name());
      if (name.matches()
          ? Long.parseLong(name.group(1)) < version
          : file.name().endsWith(".tmp") && file.modified().isBefore(abandoned)) {
        folder.resolve(file.name()).delete();
      }
    }
  }

  private NavigableMap<Long, Instant> versionsOf(String ending) {
    NavigableMap<Long, Instant> versions = new TreeMap<>();
    for (Location.Entry file : files) {
      Matcher name = NUMBERED.matcher(file.name());
      if (name.matches() && name.group(2).equals(ending)) {
        versions.put(Long.parseLong(name.group(1)), file.modified());
      }
    }
    return versions;
  }
}
