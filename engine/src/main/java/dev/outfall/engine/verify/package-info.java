/**
 * Reads destinations back: to compare them with what was delivered, or to answer a user's query.
 */
@NullMarked
package dev.outfall.engine.verify;

import org.jspecify.annotations.NullMarked;
