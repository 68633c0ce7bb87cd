/** Turns rows into JSON, CSV and text. An encoder belongs to one thread. */
@NullMarked
package dev.outfall.formats.encode;

import org.jspecify.annotations.NullMarked;
