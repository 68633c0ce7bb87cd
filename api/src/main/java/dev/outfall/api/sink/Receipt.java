package dev.outfall.api.sink;

import java.io.Serializable;

/**
 * The proof that rows were committed, which the destination stores in the same atomic step. A
 * destination keeps only the latest receipt of each flow and lane. No number is negative.
 *
 * @param generation a random number, born with the flow's checkpoint; a full refresh brings another
 * @param batch grows with each commit of a generation on a lane, though not always by one
 * @param shard the shard's number in its batch; 0 for a sink that commits whole batches
 * @param manifest the random id of the sealed batch, plus the number of its rows that this lane has
 *     set aside: a storage that lacks those dead letters then cannot take the receipt for its own
 */
public record Receipt(long generation, long batch, int shard, long manifest)
    implements Serializable {}
