package dev.outfall.engine.spark;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.UUID;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SortOrder$;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Leaves the last row of each key, and every row with a null in its key, which is a bad row of its
 * own. A window function would do the same, but buffer each key's rows and sort by two columns.
 */
public final class LastOfKeys {
  /** A name that no query's column has. */
  private static final String ORDER = "order_" + UUID.randomUUID().toString().replace('-', '_');

  /** Takes the place of the order of a row that was not the only one of its key. */
  private static final long ONE_OF_SEVERAL = -1;

  private LastOfKeys() {}

  /**
   * Reduces rows.
   *
   * @param collision the error to raise where a key has several rows; null if the last one wins
   */
  public static Dataset<Row> of(Dataset<Row> rows, List<String> key, @Nullable Column collision) {
    Column[] keyColumns = Frames.columns(key);
    Dataset<Row> numbered = rows.withColumn(ORDER, functions.monotonically_increasing_id());
    Dataset<Row> sorted =
        (Frames.parts(rows) == 1 ? numbered : numbered.repartition(keyColumns))
            .sortWithinPartitions(keyColumns);
    StructType columns = sorted.schema();
    int[] indexes = key.stream().mapToInt(columns::fieldIndex).toArray();
    JavaRDD<InternalRow> last =
        Frames.internalRows(sorted).mapPartitions(all -> new Sieve(all, columns, indexes));
    Dataset<Row> kept =
        ((org.apache.spark.sql.classic.SparkSession) rows.sparkSession())
            .internalCreateDataFrame(last.rdd(), columns, false);
    Column isAlone = functions.col(ORDER).notEqual(ONE_OF_SEVERAL);
    return (collision == null
            ? kept
            : kept.where(functions.when(isAlone, true).otherwise(collision)))
        .drop(ORDER);
  }

  /** Reads rows that are sorted by key, and end in their place in the source. */
  private static final class Sieve implements Iterator<InternalRow> {
    private final Iterator<InternalRow> rows;
    private final int[] key;
    private final int order;
    private final BaseOrdering byKey;

    /** The first row of the next key. Spark reuses it as soon as another is asked for. */
    private @Nullable InternalRow ahead;

    Sieve(Iterator<InternalRow> rows, StructType columns, int[] key) {
      this.rows = rows;
      this.key = key;
      this.order = columns.size() - 1;
      List<SortOrder> ascending =
          Arrays.stream(key)
              .mapToObj(index -> new BoundReference(index, columns.apply(index).dataType(), true))
              .map(
                  column ->
                      SortOrder$.MODULE$.apply(column, Ascending$.MODULE$, Plans.seq(List.of())))
              .toList();
      this.byKey = RowOrdering.create(Plans.seq(ascending), Plans.seq(List.of()));
      advance();
    }

    @Override
    public boolean hasNext() {
      return ahead != null;
    }

    @Override
    public InternalRow next() {
      if (ahead == null) {
        throw new NoSuchElementException();
      }
      InternalRow last = ahead.copy();
      boolean isAlone = true;
      boolean hasKey = hasKey(last);
      while (advance() && hasKey && byKey.compare(last, requireNonNull(ahead)) == 0) {
        isAlone = false;
        last = ahead.getLong(order) > last.getLong(order) ? ahead.copy() : last;
      }
      if (!isAlone) {
        last.setLong(order, ONE_OF_SEVERAL);
      }
      return last;
    }

    private boolean advance() {
      ahead = rows.hasNext() ? rows.next() : null;
      return ahead != null;
    }

    private boolean hasKey(InternalRow row) {
      for (int column : key) {
        if (row.isNullAt(column)) {
          return false;
        }
      }
      return true;
    }
  }
}
