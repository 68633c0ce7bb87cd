/**
 * Takes sealed batches to their destinations once: receipts, retries, halving and sinks' dead
 * letters.
 */
@NullMarked
package dev.outfall.engine.delivery;

import org.jspecify.annotations.NullMarked;
