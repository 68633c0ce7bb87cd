/** The only package that uses Spark's internal classes. A Spark upgrade starts here. */
@NullMarked
package dev.outfall.engine.spark;

import org.jspecify.annotations.NullMarked;
