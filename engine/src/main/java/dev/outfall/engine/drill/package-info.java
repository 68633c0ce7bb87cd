/** Kills and restarts a scratch copy of a pipeline, and counts what its sinks lost or repeated. */
@NullMarked
package dev.outfall.engine.drill;

import org.jspecify.annotations.NullMarked;
