package dev.outfall.engine.outbox;

import java.io.Serializable;

/**
 * An immutable file of rows.
 *
 * @param deletes how many of its rows, from the first, are to be removed from the destination
 * @param growth how many rows it adds to the destination, less those that it is known to remove or
 *     replace
 * @param digest the sum of the hashes of the former, less that of the latter
 */
public record ShardFile(
    String name, String encoding, long rows, long deletes, long bytes, long growth, long digest)
    implements Serializable {}
