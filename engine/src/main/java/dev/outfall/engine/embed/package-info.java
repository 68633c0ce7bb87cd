/** The engine as Java programs use it: as a pipeline, or as the sink of a job of their own. */
@NullMarked
package dev.outfall.engine.embed;

import org.jspecify.annotations.NullMarked;
