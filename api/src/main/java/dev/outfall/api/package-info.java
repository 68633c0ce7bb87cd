/** Failures and diagnostics, which every other package shares. */
@NullMarked
package dev.outfall.api;

import org.jspecify.annotations.NullMarked;
