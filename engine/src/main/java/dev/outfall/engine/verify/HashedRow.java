package dev.outfall.engine.verify;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A row's hash, with the row itself as JSON if it was asked for.
 *
 * @param key the hash of its key columns
 */
record HashedRow(long hash, long key, @Nullable String json) implements Serializable {}
