/** The {@code outfall} command: arguments, terminal output, the log and exit statuses. */
@NullMarked
package dev.outfall.cli;

import org.jspecify.annotations.NullMarked;
