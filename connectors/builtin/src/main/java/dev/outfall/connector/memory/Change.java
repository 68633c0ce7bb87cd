package dev.outfall.connector.memory;

import java.util.List;

/**
 * What one shard does to the table.
 *
 * @param rows those that it adds; in an upsert each replaces the row of its key
 * @param deletedKeys rows of only the key's columns, or whole rows to retract, which the table may
 *     or may not hold
 */
record Change(Segment rows, List<Segment> deletedKeys) {}
