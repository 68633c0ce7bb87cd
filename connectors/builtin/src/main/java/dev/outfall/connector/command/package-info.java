/** The {@code command} sink, which gives each batch to a program in any language. */
@NullMarked
package dev.outfall.connector.command;

import org.jspecify.annotations.NullMarked;
