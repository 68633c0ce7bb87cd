/** Reads SQL files into the pipeline model, keeping the place of every name, option and query. */
@NullMarked
package dev.outfall.language;

import org.jspecify.annotations.NullMarked;
