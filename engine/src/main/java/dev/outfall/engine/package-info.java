/** Plans, runs, checks and queries a pipeline. {@link dev.outfall.engine.Engine} is the way in. */
@NullMarked
package dev.outfall.engine;

import org.jspecify.annotations.NullMarked;
