package dev.outfall.connector.kafka.source;

import dev.outfall.connector.kafka.client.Cluster;
import java.io.Serializable;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * A topic, as opposed to a later one of the same name.
 *
 * @param id empty where the server gives none
 */
record Topic(String name, String id) implements Serializable {
  static Topic of(Cluster cluster, TopicDescription description) {
    Uuid id = description.topicId();
    boolean hasId = cluster.service().describesTopics() && id != null && !id.equals(Uuid.ZERO_UUID);
    return new Topic(description.name(), hasId ? id.toString() : "");
  }

  TopicPartition partition(int number) {
    return new TopicPartition(name, number);
  }

  /** Refuses to go on unless this is the topic that the server has under its name. */
  void requireCurrent(Cluster cluster) {
    TopicDescription now =
        Clients.ask(cluster, server -> server.describe(name))
            .orElseThrow(() -> OutOfStep.deleted(cluster, name));
    requireSameAs(of(cluster, now), cluster);
  }

  void requireSameAs(Topic now, Cluster cluster) {
    // An upgrade of the server can give a topic its first id.
    if (!id.isEmpty() && !id.equals(now.id)) {
      throw OutOfStep.recreated(cluster, name);
    }
  }
}
