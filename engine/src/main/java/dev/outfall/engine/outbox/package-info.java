/**
 * Sealed batches: shard files, manifests, digests, dead letters and the cursor of what was
 * delivered.
 */
@NullMarked
package dev.outfall.engine.outbox;

import org.jspecify.annotations.NullMarked;
