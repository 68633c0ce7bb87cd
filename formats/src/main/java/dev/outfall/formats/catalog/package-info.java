/** What the connectors that name tables in Spark's catalogs share. */
@NullMarked
package dev.outfall.formats.catalog;

import org.jspecify.annotations.NullMarked;
