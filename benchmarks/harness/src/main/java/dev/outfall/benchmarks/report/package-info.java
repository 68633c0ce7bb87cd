/** Figures, targets and their tables. */
@NullMarked
package dev.outfall.benchmarks.report;

import org.jspecify.annotations.NullMarked;
