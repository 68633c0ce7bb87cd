/**
 * Runs and inspects a pipeline from Java. Later versions may add methods to these interfaces: do
 * not implement them.
 */
@NullMarked
package dev.outfall.api.run;

import org.jspecify.annotations.NullMarked;
