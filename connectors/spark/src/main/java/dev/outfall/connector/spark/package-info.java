/**
 * The {@code spark} source and sink, for any data source that Spark has, and the {@code
 * foreach_batch} sink.
 */
@NullMarked
package dev.outfall.connector.spark;

import org.jspecify.annotations.NullMarked;
