@NullMarked
package dev.outfall.formats.retract;

import org.jspecify.annotations.NullMarked;
