/** The {@code jdbc} sink: rows and their receipt commit in one database transaction. */
@NullMarked
package dev.outfall.connector.jdbc;

import org.jspecify.annotations.NullMarked;
