package dev.outfall.engine.outbox;

/**
 * A row in the layout that {@link BinaryValues} reads.
 *
 * @param asOf the batch in which it first came
 */
@SuppressWarnings("ArrayRecordComponent") // It is handed on, and never compared.
public record StoredRow(byte[] bytes, boolean delete, long asOf) {}
