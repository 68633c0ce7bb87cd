/** Splits rows by the values of their partition columns, into Hive-style folders. */
@NullMarked
package dev.outfall.formats.partition;

import org.jspecify.annotations.NullMarked;
