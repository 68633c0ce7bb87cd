/** How a pipeline's own tables and materialized views are stored. */
@NullMarked
package dev.outfall.api.table;

import org.jspecify.annotations.NullMarked;
