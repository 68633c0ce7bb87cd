/**
 * Declares a pipeline in Java. Mistakes are reported together when it is validated or run, each
 * with its line.
 */
@NullMarked
package dev.outfall.api.build;

import org.jspecify.annotations.NullMarked;
