package dev.outfall.connector.kafka.source;

import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.Split;
import dev.outfall.api.source.SplitReader;
import dev.outfall.connector.kafka.client.Cluster;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Ranges of one topic, none of them empty, which are read one after another. */
record RangeSplit(Cluster cluster, RowLayout layout, List<Range> ranges, long size)
    implements Split {
  @Override
  public SplitReader open(Consumer<String> warnings) {
    RecordRows rows = new RecordRows(layout, warnings);
    return new RangeReader(
        rows, Fetcher.forBatches(cluster, ranges.get(0).topic()), ranges.iterator());
  }

  private static final class RangeReader implements SplitReader {
    private final RecordRows rows;
    private final Fetcher fetcher;
    private final Iterator<Range> ranges;
    private @Nullable Range unfinished;
    private Iterator<ConsumerRecord<byte[], byte[]>> records = Collections.emptyIterator();

    RangeReader(RecordRows rows, Fetcher fetcher, Iterator<Range> ranges) {
      this.rows = rows;
      this.fetcher = fetcher;
      this.ranges = ranges;
    }

    @Override
    public boolean next(RowBuilder row) throws BadRowException, IOException {
      while (records.hasNext() || unfinished != null || ranges.hasNext()) {
        if (!records.hasNext()) {
          fetch();
        } else if (rows.fill(records.next(), row)) {
          return true;
        }
      }
      rows.finish();
      return false;
    }

    private void fetch() {
      Range range = unfinished;
      if (range == null) {
        range = ranges.next();
        fetcher.seek(List.of(range));
      }
      records = fetcher.fetch(range).iterator();
      unfinished = fetcher.position(range) < range.to() ? range : null;
      if (unfinished == null && !ranges.hasNext()) {
        fetcher.requireCurrentTopics();
      }
    }

    @Override
    public void close() {
      fetcher.close();
    }
  }
}
