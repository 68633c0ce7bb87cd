package dev.outfall.engine.delivery;

import dev.outfall.api.row.Rows;
import dev.outfall.api.sink.RowsRefusedException;

/**
 * Writes a shard, halving it for as long as it is refused. The halves share a transaction, so two
 * rows that are bad only together, such as equal keys, are found too.
 */
record Halving(ShardRows rows, Writer writer) {
  /** Takes a range of rows, or none of them. */
  interface Writer {
    void write(Rows range) throws Exception;
  }

  /** Returns false if a bad row cost the transaction, which must then be begun again. */
  boolean writeAll() throws Exception {
    return write(0, rows.size());
  }

  private boolean write(long start, long end) throws Exception {
    try {
      ShardRows.Range range = rows.range(start, end);
      writer.write(range);
      range.checkExhausted();
      return true;
    } catch (RowsRefusedException refusal) {
      if (refusal.abortedBy().isPresent()) {
        rows.reject(refusal.abortedBy().getAsLong(), refusal.reason());
        return false;
      }
      if (end - start <= 1) {
        rows.reject(start, refusal.reason());
        return true;
      }
      long middle = (start + end) / 2;
      return writeLive(start, middle) && writeLive(middle, end);
    }
  }

  private boolean writeLive(long start, long end) throws Exception {
    long first = rows.nextLive(start);
    return first >= end || write(first, end);
  }
}
