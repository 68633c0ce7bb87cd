/** Runs a flow's Spark query and seals each of its batches into the outbox. */
@NullMarked
package dev.outfall.engine.flow;

import org.jspecify.annotations.NullMarked;
