/** The sink for Kafka: one transaction for each shard, with its receipt inside. */
@NullMarked
package dev.outfall.connector.kafka.sink;

import org.jspecify.annotations.NullMarked;
