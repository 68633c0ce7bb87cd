/**
 * The Delta Lake sink and source, and the format of a pipeline's own tables. Tasks write Parquet
 * files, and the driver commits them through Delta Kernel. Spark's Parquet reader reads the files
 * that the log names; Delta's own Spark side is loaded only to read a sink's table back.
 */
@NullMarked
package dev.outfall.connector.delta;

import org.jspecify.annotations.NullMarked;
