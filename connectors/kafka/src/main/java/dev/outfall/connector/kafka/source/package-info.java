/** The {@code kafka} source: a feed of committed records, which keeps its own offsets. */
@NullMarked
package dev.outfall.connector.kafka.source;

import org.jspecify.annotations.NullMarked;
