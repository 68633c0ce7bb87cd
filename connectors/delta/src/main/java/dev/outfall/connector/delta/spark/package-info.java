/**
 * What the Delta connector needs of Spark's internal classes, such as a query's rows unconverted.
 * It knows nothing of Delta.
 */
@NullMarked
package dev.outfall.connector.delta.spark;

import org.jspecify.annotations.NullMarked;
