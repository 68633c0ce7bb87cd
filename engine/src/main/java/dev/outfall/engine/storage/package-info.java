/** The pipeline's own folder: its layout, its lock and its versioned records. */
@NullMarked
package dev.outfall.engine.storage;

import org.jspecify.annotations.NullMarked;
