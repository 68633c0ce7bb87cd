package dev.outfall.engine.outbox;

import java.io.Serializable;

/**
 * An immutable file of rows.
 *
 * @param digest the sum of its rows' hashes
 */
public record ShardFile(String name, String encoding, long rows, long bytes, long digest)
    implements Serializable {}
