package dev.outfall.connector.kafka.client;

import java.io.Serializable;

/**
 * What a service that speaks Kafka's protocol can do.
 *
 * @param name how messages call it
 * @param hasTransactions whether exactly-once output may be tried
 * @param createsTopics whether a client can create a topic
 * @param describesTopics whether it tells a topic's id and settings, and lists open transactions
 * @param maxRecordBytes its own limit on a request, and so on a record
 */
public record Service(
    String name,
    boolean hasTransactions,
    boolean createsTopics,
    boolean describesTopics,
    int maxRecordBytes)
    implements Serializable {
  public static final Service KAFKA = new Service("Kafka", true, true, true, Integer.MAX_VALUE);
}
