/** The front end for data flow specs in YAML or JSON. */
@NullMarked
package dev.outfall.language.spec;

import org.jspecify.annotations.NullMarked;
