package dev.outfall.connector.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.row.Rows;
import dev.outfall.api.row.Values;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.RowsRefusedException;
import dev.outfall.api.sink.ShardSink;
import dev.outfall.api.sink.ShardTransaction;
import dev.outfall.testkit.ListedRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Writes {@link ListedRows}' kind of values to a sink, and finds its bad rows as the engine would.
 */
final class Changes {
  static final FlowId FLOW = new FlowId("test", "subject", "subject");

  private record Change(boolean isDelete, List<Object> values) {}

  private final List<Change> changes = new ArrayList<>();
  private final Map<Integer, String> rejected = new TreeMap<>();

  Changes upsert(Object... values) {
    changes.add(new Change(false, Arrays.asList(values)));
    return this;
  }

  Changes delete(Object... values) {
    changes.add(new Change(true, Arrays.asList(values)));
    return this;
  }

  /** Commits them on lane 0, and returns the number and reason of each bad row. */
  List<String> commitTo(ShardSink sink) throws Exception {
    sink.prepare(FLOW);
    try (ShardTransaction transaction = sink.begin(FLOW, 0)) {
      writeTo(transaction);
      transaction.commit(new Receipt(1, 0, 0, 1));
    }
    return rejected.entrySet().stream().map(bad -> bad.getKey() + "|" + bad.getValue()).toList();
  }

  void writeTo(ShardTransaction transaction) throws Exception {
    write(transaction, 0, changes.size());
  }

  Rows rows() {
    return new Cursor(0, changes.size());
  }

  /** Halves a refused range, as the engine does. */
  private void write(ShardTransaction transaction, int start, int end) throws Exception {
    try {
      transaction.write(new Cursor(start, end));
    } catch (RowsRefusedException refusal) {
      if (end - start == 1) {
        reject(start, refusal.reason());
      } else {
        write(transaction, start, (start + end) / 2);
        write(transaction, (start + end) / 2, end);
      }
    }
  }

  private void reject(int ordinal, String reason) {
    assertThat(rejected.put(ordinal, reason)).as("an earlier rejection of the row").isNull();
  }

  private final class Cursor implements Rows {
    private final int end;
    private int current;

    Cursor(int start, int end) {
      this.current = start - 1;
      this.end = end;
    }

    @Override
    public boolean next() {
      do {
        current++;
      } while (current < end && rejected.containsKey(current));
      return current < end;
    }

    @Override
    public Values row() {
      return ListedRows.valuesOf(changes.get(current).values);
    }

    @Override
    public boolean isDelete() {
      return changes.get(current).isDelete;
    }

    @Override
    public long ordinal() {
      return current;
    }

    @Override
    public String id() {
      return String.valueOf(current);
    }

    @Override
    public void reject(String reason) {
      Changes.this.reject(current, reason);
    }
  }
}
