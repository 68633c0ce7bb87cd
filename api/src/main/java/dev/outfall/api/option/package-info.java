/**
 * Options, each declared once: the declaration drives parsing, checks, hiding of secrets and docs.
 */
@NullMarked
package dev.outfall.api.option;

import org.jspecify.annotations.NullMarked;
