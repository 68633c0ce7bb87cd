/** The pipeline's own tables: reading them, and working out how their rows change. */
@NullMarked
package dev.outfall.engine.table;

import org.jspecify.annotations.NullMarked;
