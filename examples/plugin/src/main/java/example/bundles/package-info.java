/** A sink that writes each batch as one file. */
@NullMarked
package example.bundles;

import org.jspecify.annotations.NullMarked;
