package dev.outfall.engine.outbox;

/**
 * A row that was delivered for a key, or that removed it.
 *
 * @param key the hash of its key
 * @param asOf the batch in which it first came, which for a redriven row is an earlier one
 * @param hash that of the row
 */
public record KeyWrite(long key, long batch, long asOf, long hash, boolean deleted) {}
