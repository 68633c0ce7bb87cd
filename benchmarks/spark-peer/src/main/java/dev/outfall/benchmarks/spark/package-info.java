/** The benchmarks' works as hand-written Spark jobs. */
@NullMarked
package dev.outfall.benchmarks.spark;

import org.jspecify.annotations.NullMarked;
