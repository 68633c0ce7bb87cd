/**
 * All that the Delta connector needs of Spark's internal classes: reading a given list of Parquet
 * files, and looking at a query's rows without converting them. It knows nothing of Delta.
 */
@NullMarked
package dev.outfall.connector.delta.spark;

import org.jspecify.annotations.NullMarked;
