/** All that these connectors use of Spark's and Delta's internal classes. */
@NullMarked
package dev.outfall.connector.spark.internal;

import org.jspecify.annotations.NullMarked;
