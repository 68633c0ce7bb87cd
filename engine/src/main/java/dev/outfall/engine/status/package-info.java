/** Counts and states of sources and sinks, kept by a run and read by anyone without Spark. */
@NullMarked
package dev.outfall.engine.status;

import org.jspecify.annotations.NullMarked;
