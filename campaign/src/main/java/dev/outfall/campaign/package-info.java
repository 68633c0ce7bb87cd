@NullMarked
package dev.outfall.campaign;

import org.jspecify.annotations.NullMarked;
