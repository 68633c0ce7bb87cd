package dev.outfall.engine.spark;

import dev.outfall.api.table.RowIdentity;
import dev.outfall.api.table.StoredTable;
import dev.outfall.engine.outbox.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A change to a multiset of rows.
 *
 * @param rows whose last column says whether each is added (1) or removed (-1). One row may be
 *     both.
 * @param removes false if it is known that none is removed
 */
public record Weighted(Dataset<Row> rows, boolean removes) {
  public static final String WEIGHT = "_outfall_weight";

  public static Weighted added(Dataset<Row> rows) {
    return new Weighted(rows.withColumn(WEIGHT, functions.lit(1)), false);
  }

  public static Weighted removed(Dataset<Row> rows) {
    return new Weighted(rows.withColumn(WEIGHT, functions.lit(-1)), true);
  }

  /** Returns the change from some rows to others, which have the same columns. */
  public static Weighted between(Dataset<Row> before, Dataset<Row> after) {
    return added(after).plus(removed(before));
  }

  public static Optional<Weighted> of(StoredTable.Changes changes) {
    return Stream.concat(
            changes.inserted().map(Weighted::added).stream(),
            changes.deleted().map(Weighted::removed).stream())
        .reduce(Weighted::plus);
  }

  private Weighted plus(Weighted other) {
    return new Weighted(rows.union(other.rows), removes || other.removes);
  }

  /**
   * Returns the rows in these columns. If any may be removed they have a {@link Role}, and none is
   * both put and deleted.
   */
  public Dataset<Row> net(StructType columns) {
    Dataset<Row> fitted = rows.to(columns.add(WEIGHT, DataTypes.IntegerType));
    if (!removes) {
      return fitted.drop(WEIGHT);
    }
    List<Column> identity = new ArrayList<>();
    List<Column> kept = new ArrayList<>();
    List<Column> result = new ArrayList<>();
    for (StructField column : columns.fields()) {
      String name = "value_" + result.size();
      boolean isItself = RowIdentity.isItself(column.dataType());
      RowIdentity.of(column)
          .forEach(part -> identity.add(part.as(isItself ? name : "identity_" + identity.size())));
      if (!isItself) {
        kept.add(functions.first(Frames.column(column.name())).as(name));
      }
      result.add(functions.col(name).as(column.name()));
    }
    Column balance = functions.col(WEIGHT);
    Column role = functions.when(balance.gt(0), Role.PUT.value()).otherwise(Role.DELETE.value());
    result.add(
        functions
            .explode(
                functions.array_repeat(role, functions.abs(balance).cast(DataTypes.IntegerType)))
            .as(Role.COLUMN));
    return fitted
        .groupBy(identity.toArray(Column[]::new))
        .agg(functions.sum(WEIGHT).as(WEIGHT), kept.toArray(Column[]::new))
        .where(balance.notEqual(0))
        .select(result.toArray(Column[]::new));
  }
}
