package dev.outfall.connector.file.sink;

import dev.outfall.api.connector.Location;
import java.io.IOException;

/** Removes a folder's rows in whichever mode they were written, since the mode may have changed. */
record Clearing(Location root, String format) {
  void run() throws IOException {
    // Otherwise the next run would finish them, and their rows would be back.
    for (FlowFolder flow : FlowFolder.all(root)) {
      flow.recover();
    }
    Ownership ownership = new Ownership(root);
    if (ownership.isClaimed()) {
      removeVersions();
    }
    removeDataFiles(root);
    ownership.release();
  }

  private void removeVersions() throws IOException {
    root.resolve(Versions.LATEST).delete();
    for (VersionFolder version : VersionFolder.all(root)) {
      if (version.foreignFile().isEmpty()) {
        version.drop();
      } else {
        version.location().resolve(VersionManifest.NAME).delete();
      }
    }
    VersionFolder.deleteDropped(root);
  }

  /** Stays out of folders that are no partitions: the sink never writes there. */
  private void removeDataFiles(Location folder) throws IOException {
    for (Location.Entry entry : folder.list()) {
      Location child = folder.resolve(entry.name());
      if (FileListing.isHidden(entry.name())) {
        continue;
      }
      if (!entry.isFolder() && entry.name().endsWith("." + format)) {
        child.delete();
      } else if (entry.isFolder() && entry.name().indexOf('=') > 0) {
        removeDataFiles(child);
        if (child.list().isEmpty()) {
          child.delete();
        }
      }
    }
  }
}
