/** The seeded rows, the files that hold them, and their checksum. */
@NullMarked
package dev.outfall.benchmarks.data;

import org.jspecify.annotations.NullMarked;
