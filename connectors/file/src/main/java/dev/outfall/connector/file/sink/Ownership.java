package dev.outfall.connector.file.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.formats.journal.Journal;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;

/** Keeps a folder that is overwritten to one flow, and to the files that this flow wrote. */
record Ownership(Location root) {
  /**
   * Takes the folder for a flow, or checks that it is still the flow's alone.
   *
   * @param wrote tells from the flow's latest record whether it made a name in the folder
   */
  void claim(FlowFolder flow, BiPredicate<String, Journal.Entry<Commit>> wrote) throws IOException {
    // Listed first, so that the record below covers whatever a racing run has brought into view.
    List<Location.Entry> entries = root.list();
    boolean claimed = isClaimed();
    if (claimed) {
      requireOwner(flow);
    }
    Optional<Journal.Entry<Commit>> latest = claimed ? flow.latest() : Optional.empty();
    for (Location.Entry entry : entries) {
      String name = entry.name();
      if ((!FileListing.isHidden(name) || name.equals(Versions.LATEST))
          && latest.filter(record -> wrote.test(name, record)).isEmpty()) {
        throw foreign(root.resolve(name));
      }
    }
    if (!claimed && !file().createIfAbsent(flow.name().getBytes(UTF_8))) {
      requireOwner(flow);
    }
  }

  boolean isClaimed() throws IOException {
    return file().exists();
  }

  void release() throws IOException {
    file().delete();
  }

  static RefusedException foreign(Location file) {
    return new RefusedException(
        file.label() + " is no part of a result that this sink wrote, so it cannot be overwritten",
        "move it away, or set path to an empty folder");
  }

  private void requireOwner(FlowFolder flow) throws IOException {
    if (!new String(file().readAll(), UTF_8).equals(flow.name())) {
      throw new RefusedException(
          "another sink or flow overwrites " + root.label(),
          "give each a folder of its own; if the other is gone, empty the folder, "
              + FlowFolder.PARENT
              + " included");
    }
  }

  private Location file() {
    return root.resolve(FlowFolder.PARENT).resolve("owner");
  }
}
