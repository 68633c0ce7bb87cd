package dev.outfall.connector.delta.spark;

import dev.outfall.api.RefusedException;
import dev.outfall.api.row.Values;
import java.io.IOException;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;

/** A cursor over one task's share of a query's rows. */
public final class TaskRows {
  /** What each task does with its rows. */
  @FunctionalInterface
  public interface Task<T> extends Serializable {
    T run(TaskRows rows) throws IOException;
  }

  private final Iterator<InternalRow> rows;
  private final StructType columns;
  private final InternalValues view;
  private InternalRow current = InternalRow.empty();

  private TaskRows(Iterator<InternalRow> rows, StructType columns) {
    this.rows = rows;
    this.columns = columns;
    view = InternalValues.of(columns);
  }

  /** Runs a query, and returns each task's result in order. A task's refusal is passed on. */
  public static <T> List<T> run(Dataset<Row> query, Task<T> task) {
    StructType columns = query.schema();
    try {
      return query
          .queryExecution()
          .toRdd()
          .toJavaRDD()
          .mapPartitions(rows -> List.of(task.run(new TaskRows(rows, columns))).iterator())
          .collect();
    } catch (Exception e) {
      RefusedException refusal = ExceptionUtils.throwableOfType(e, RefusedException.class);
      if (refusal != null) {
        throw refusal;
      }
      throw e;
    }
  }

  public boolean next() {
    if (!rows.hasNext()) {
      return false;
    }
    current = rows.next();
    return true;
  }

  public Values row() {
    return view.onRow(current);
  }

  /** Returns a struct column in Spark's binary form, by which Spark itself groups rows. */
  public byte[] encodedStruct(int index) {
    int fields = ((StructType) columns.apply(index).dataType()).size();
    return ((UnsafeRow) current).getStruct(index, fields).getBytes();
  }
}
