/** What a source connector implements. */
@NullMarked
package dev.outfall.api.source;

import org.jspecify.annotations.NullMarked;
