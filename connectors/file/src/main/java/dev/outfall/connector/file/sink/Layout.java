package dev.outfall.connector.file.sink;

import dev.outfall.api.connector.Location;
import dev.outfall.formats.encode.Selection;
import java.io.Serializable;

/** Where a sink's files go, and what they look like. */
record Layout(Location root, FileFormat format, Partitioning partitioning) implements Serializable {
  /** Returns the columns that are kept in the files. */
  Selection stored() {
    return partitioning.selection().rest();
  }
}
