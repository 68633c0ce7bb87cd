/** Atomic commits for sinks whose destination is a folder. */
@NullMarked
package dev.outfall.formats.journal;

import org.jspecify.annotations.NullMarked;
