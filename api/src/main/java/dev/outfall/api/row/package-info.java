/** How connectors read and produce rows, with no copying and no boxing. */
@NullMarked
package dev.outfall.api.row;

import org.jspecify.annotations.NullMarked;
