/**
 * Turns CSV, JSON and text into rows. A value arrives exactly or makes its row a bad row; input
 * that cannot be read without guessing is refused with its cause.
 */
@NullMarked
package dev.outfall.formats.decode;

import org.jspecify.annotations.NullMarked;
