/** The memory sink: a bounded table in the pipeline's storage. */
@NullMarked
package dev.outfall.connector.memory;

import org.jspecify.annotations.NullMarked;
