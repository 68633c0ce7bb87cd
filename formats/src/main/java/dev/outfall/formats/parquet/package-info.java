/** Writes rows as Parquet files. */
@NullMarked
package dev.outfall.formats.parquet;

import org.jspecify.annotations.NullMarked;
