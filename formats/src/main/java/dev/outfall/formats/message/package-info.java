/** Decoders of a broker's messages, each of which holds one row. */
@NullMarked
package dev.outfall.formats.message;

import org.jspecify.annotations.NullMarked;
