/** What is measured, and how. */
@NullMarked
package dev.outfall.benchmarks.work;

import org.jspecify.annotations.NullMarked;
