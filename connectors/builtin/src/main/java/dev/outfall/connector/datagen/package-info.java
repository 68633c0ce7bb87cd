/** The datagen source, which makes up rows. */
@NullMarked
package dev.outfall.connector.datagen;

import org.jspecify.annotations.NullMarked;
