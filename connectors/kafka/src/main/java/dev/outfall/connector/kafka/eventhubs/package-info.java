/** Azure Event Hubs, as a preset of the Kafka source and sink. */
@NullMarked
package dev.outfall.connector.kafka.eventhubs;

import org.jspecify.annotations.NullMarked;
