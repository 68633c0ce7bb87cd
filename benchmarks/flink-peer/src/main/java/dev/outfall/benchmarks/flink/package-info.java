/** The benchmarks' works as hand-written Flink jobs. */
@NullMarked
package dev.outfall.benchmarks.flink;

import org.jspecify.annotations.NullMarked;
