/** The console sink, which prints each batch. */
@NullMarked
package dev.outfall.connector.console;

import org.jspecify.annotations.NullMarked;
