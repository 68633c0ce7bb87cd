package dev.outfall.connector.kafka.sink;

import dev.outfall.api.row.Rows;
import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.connector.kafka.client.Cluster;
import dev.outfall.formats.encode.UnencodableException;
import java.io.IOException;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Sends a transaction's rows to one topic, and keeps back those that would spoil it. */
final class Outlet {
  /** The most that {@link Sizes#of} gives for a record that fits in another's spare bytes. */
  private static final int TINY_RECORD = 100;

  private final Sender sender;
  private final RecordEncoder encoder;
  private final Sizes.Limit limit;
  private final boolean needsKeys;
  private final boolean sendsIds;
  private final int partitions;

  private final int batchBytes;
  private long unflushed;
  private boolean hasLargeRecord;

  Outlet(Destination destination, RecordEncoder encoder, Lane lane, Target target) {
    Cluster cluster = destination.cluster();
    sender = lane.sender();
    this.encoder = encoder;
    limit = lane.sizes().limit(cluster, target);
    needsKeys = target.isCompacted();
    sendsIds = !destination.transactional();
    partitions =
        sendsIds && cluster.setting("partitioner.class").isEmpty()
            ? sender.partitions(target.name())
            : 0;
    batchBytes = lane.sizes().batch();
  }

  /** Sends the current row, or rejects it. */
  void send(Rows rows) throws IOException, UnencodableException, RowsRefusedException {
    ProducerRecord<byte[], byte[]> record =
        encoder.encode(rows.row(), rows.isDelete(), sendsIds ? rows.id() : null, partitions);
    int size = Sizes.of(record);
    if (size > limit.bytes()) {
      rows.reject(
          "its record takes %d bytes, and %s allows %d%s"
              .formatted(size, limit.source(), limit.bytes(), encoder.blameSize(rows.row())));
    } else if (needsKeys && record.key() == null) {
      rows.reject("it has no key, which the compacted topic '" + record.topic() + "' needs");
    } else {
      makeRoom(size);
      sender.send(record, rows.ordinal());
    }
  }

  /**
   * Keeps the client from building a batch that it would split and resend for ever: one too large
   * for a topic that was unknown when the producer was made, or one in which a tiny record hides
   * behind a large one that the broker may refuse.
   */
  private void makeRoom(int size) throws RowsRefusedException {
    boolean overfills = limit.bytes() < batchBytes && unflushed + size > limit.bytes();
    if (overfills || (hasLargeRecord && size <= TINY_RECORD)) {
      sender.flush();
      unflushed = 0;
      hasLargeRecord = false;
    }
    unflushed += size;
    hasLargeRecord |= size > batchBytes;
  }
}
