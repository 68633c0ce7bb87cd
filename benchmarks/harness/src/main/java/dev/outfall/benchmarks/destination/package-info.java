/** Where a run delivers, and the check of what arrived. */
@NullMarked
package dev.outfall.benchmarks.destination;

import org.jspecify.annotations.NullMarked;
