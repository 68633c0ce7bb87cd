package dev.outfall.engine.flow;

import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;

/** Runs a query's batches one after another, on a thread of its own. */
interface BatchLoop {
  /** Tells whether it has ended within some time, and throws what it failed with. */
  boolean awaitEnd(Duration patience) throws Exception;

  /** Interrupts the batch in hand, and returns once nothing more is written. */
  void stop() throws Exception;

  /** Spark's own loop. */
  record OfSpark(StreamingQuery query) implements BatchLoop {
    @Override
    public boolean awaitEnd(Duration patience) throws StreamingQueryException {
      return query.awaitTermination(patience.toMillis());
    }

    @Override
    public void stop() throws TimeoutException {
      query.stop();
    }
  }
}
