/**
 * What a sink connector implements. Retries, halving, counting, dead letters, the comparing of
 * receipts and the hiding of secrets are the engine's work.
 */
@NullMarked
package dev.outfall.api.sink;

import org.jspecify.annotations.NullMarked;
