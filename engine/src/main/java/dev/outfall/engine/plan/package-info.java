/** Checks a pipeline's model and turns it into sources, queries and sinks that can run. */
@NullMarked
package dev.outfall.engine.plan;

import org.jspecify.annotations.NullMarked;
