package dev.outfall.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Rows;
import dev.outfall.api.row.Values;
import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.BatchTransaction;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Receipt;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A shard written out by hand, for a test that calls a sink without the engine. A value is null, a
 * {@link Boolean}, a {@link Number}, a {@link String}, bytes, a {@link Map}, or a {@link List} for
 * a struct or an array.
 */
public final class ListedRows implements Rows {
  private record Line(boolean isDelete, List<?> values) {}

  private final List<Line> lines = new ArrayList<>();
  private int at = -1;

  public ListedRows add(@Nullable Object... values) {
    lines.add(new Line(false, Arrays.asList(values)));
    return this;
  }

  public ListedRows delete(@Nullable Object... values) {
    lines.add(new Line(true, Arrays.asList(values)));
    return this;
  }

  /** Returns a view of one row. */
  public static Values valuesOf(List<?> row) {
    return new Listed(row);
  }

  /** Stages shards and commits them as a flow's next batch. */
  public static void commit(BatchSink sink, FlowId flow, Receipt receipt, Rows... shards)
      throws Exception {
    sink.prepare(flow);
    try (BatchTransaction transaction = sink.begin(flow)) {
      List<String> staged = new ArrayList<>();
      for (int i = 0; i < shards.length; i++) {
        staged.add(transaction.stager(receipt.batch()).stage(i, shards[i]));
      }
      transaction.commit(receipt, staged);
    }
  }

  @Override
  public boolean next() {
    return ++at < lines.size();
  }

  @Override
  public Values row() {
    return new Listed(lines.get(at).values());
  }

  @Override
  public boolean isDelete() {
    return lines.get(at).isDelete();
  }

  @Override
  public long ordinal() {
    return at;
  }

  @Override
  public String id() {
    return String.valueOf(at);
  }

  @Override
  public void reject(String reason) {
    throw new AssertionError("Cannot reject a listed row: " + reason);
  }

  private record Listed(List<?> values) implements Values {
    @Override
    public int size() {
      return values.size();
    }

    @Override
    public boolean isNull(int index) {
      return values.get(index) == null;
    }

    @Override
    public boolean getBoolean(int index) {
      return (Boolean) values.get(index);
    }

    @Override
    public long getLong(int index) {
      return values.get(index) instanceof BigDecimal decimal
          ? decimal.unscaledValue().longValueExact()
          : ((Number) values.get(index)).longValue();
    }

    @Override
    public float getFloat(int index) {
      return ((Number) values.get(index)).floatValue();
    }

    @Override
    public double getDouble(int index) {
      return ((Number) values.get(index)).doubleValue();
    }

    @Override
    public BigDecimal getDecimal(int index) {
      return (BigDecimal) values.get(index);
    }

    @Override
    public Bytes getBytes(int index) {
      byte[] text =
          values.get(index) instanceof byte[] bytes
              ? bytes
              : ((String) values.get(index)).getBytes(UTF_8);
      return new Bytes() {
        @Override
        public byte[] array() {
          return text;
        }

        @Override
        public int offset() {
          return 0;
        }

        @Override
        public int length() {
          return text.length;
        }
      };
    }

    @Override
    public Values getStruct(int index) {
      return new Listed((List<?>) values.get(index));
    }

    @Override
    public Values getArray(int index) {
      return getStruct(index);
    }

    @Override
    public Values getMapKeys(int index) {
      return new Listed(new ArrayList<>(((Map<?, ?>) values.get(index)).keySet()));
    }

    @Override
    public Values getMapValues(int index) {
      return new Listed(new ArrayList<>(((Map<?, ?>) values.get(index)).values()));
    }
  }
}
