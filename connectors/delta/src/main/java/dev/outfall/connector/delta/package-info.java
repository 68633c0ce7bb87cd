/**
 * The Delta Lake sink. Tasks write Parquet files, and the driver commits them through Delta Kernel.
 * Delta's Spark side is loaded only to read a table back.
 */
@NullMarked
package dev.outfall.connector.delta;

import org.jspecify.annotations.NullMarked;
