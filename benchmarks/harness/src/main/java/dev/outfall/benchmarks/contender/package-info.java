/** The programs that are timed, and how each is started. */
@NullMarked
package dev.outfall.benchmarks.contender;

import org.jspecify.annotations.NullMarked;
