package dev.outfall.engine.verify;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A row's hash, with the row itself as JSON if it was asked for. */
record HashedRow(long hash, @Nullable String json) implements Serializable {}
