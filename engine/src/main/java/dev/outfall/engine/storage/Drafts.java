package dev.outfall.engine.storage;

import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.util.Set;

/** Removes the temporary files that a killed run was writing, so that crashes do not add up. */
public final class Drafts {
  /** These can hold many files, and get only finished ones or go as a whole. */
  private static final Set<String> PASSED_OVER = Set.of("shards", "SSTs", "dead_letters");

  private Drafts() {}

  /**
   * Clears each flow's folder. Only the run that holds the storage may call it, before it writes.
   */
  public static void remove(Storage storage) throws IOException {
    for (FlowFolder flow : storage.flows()) {
      remove(flow.root());
    }
  }

  private static void remove(Location folder) throws IOException {
    for (Location.Entry entry : folder.list()) {
      if (entry.isFolder() && !PASSED_OVER.contains(entry.name())) {
        remove(folder.resolve(entry.name()));
      } else if (entry.name().startsWith(".") && entry.name().endsWith(".tmp")) {
        folder.resolve(entry.name()).delete();
      }
    }
  }
}
