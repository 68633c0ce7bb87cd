package dev.outfall.connector.file.sink;

import dev.outfall.api.connector.Location;
import java.io.Serializable;

/** Where a sink's files go, and what they look like. */
record Layout(Location root, FileFormat format, Partitioning partitioning)
    implements Serializable {}
