/** Reads known Parquet files with Spark's own reader, through Spark's internal classes. */
@NullMarked
package dev.outfall.formats.scan;

import org.jspecify.annotations.NullMarked;
