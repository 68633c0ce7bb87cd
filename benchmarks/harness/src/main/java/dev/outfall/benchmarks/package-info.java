/** The command that times Outfall and its peers. */
@NullMarked
package dev.outfall.benchmarks;

import org.jspecify.annotations.NullMarked;
