@NullMarked
package dev.outfall.engine.letters;

import org.jspecify.annotations.NullMarked;
