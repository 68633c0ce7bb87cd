package dev.outfall.formats.encode;

import dev.outfall.api.row.Rows;
import dev.outfall.api.row.Values;
import dev.outfall.engine.outbox.BinaryValues;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.StructType;

/** Rows from a list, in the binary layout in which the engine gives them to a sink. */
public final class ListedRows implements Rows {
  private final List<byte[]> rows;
  private final BinaryValues view;
  private final List<String> rejections = new ArrayList<>();
  private int current = -1;

  /** To get a STRING that is not UTF-8, write it as a BINARY and read it under other columns. */
  public ListedRows(StructType written, StructType read, List<Row> rows) {
    var toInternal = CatalystTypeConverters.createToCatalystConverter(written);
    UnsafeProjection toBinary = UnsafeProjection.create(written);
    this.rows =
        rows.stream()
            .map(row -> toBinary.apply((InternalRow) toInternal.apply(row)).copy().getBytes())
            .toList();
    view = new BinaryValues(read);
  }

  public ListedRows(StructType columns, List<Row> rows) {
    this(columns, columns, rows);
  }

  public static Row rowOf(Object... values) {
    return RowFactory.create(values);
  }

  public static Values one(StructType columns, Object... values) {
    ListedRows rows = new ListedRows(columns, List.of(rowOf(values)));
    rows.next();
    return rows.row();
  }

  public List<String> rejections() {
    return rejections;
  }

  @Override
  public boolean next() {
    return ++current < rows.size();
  }

  @Override
  public Values row() {
    return view.at(rows.get(current), 0);
  }

  @Override
  public long ordinal() {
    return current;
  }

  @Override
  public String id() {
    return String.valueOf(ordinal());
  }

  @Override
  public void reject(String reason) {
    rejections.add(current + ": " + reason);
  }
}
