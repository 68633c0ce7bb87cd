/** What the source and the sink share: options, client settings and the meaning of errors. */
@NullMarked
package dev.outfall.connector.kafka.client;

import org.jspecify.annotations.NullMarked;
