@NullMarked
package dev.outfall.formats.reread;

import org.jspecify.annotations.NullMarked;
