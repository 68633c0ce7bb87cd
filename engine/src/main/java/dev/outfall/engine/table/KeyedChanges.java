package dev.outfall.engine.table;

import dev.outfall.api.sink.ChangeEvents;
import dev.outfall.engine.outbox.Role;
import dev.outfall.engine.spark.Frames;
import dev.outfall.engine.spark.ViewQuery;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** Turns a table's net changes into one change for each key. */
public final class KeyedChanges {
  private KeyedChanges() {}

  /**
   * Marks each delete whose key is put again as {@link Role#REPLACED}. A row with a null in its key
   * was never delivered.
   */
  public static Dataset<Row> pair(Dataset<Row> net, List<String> key) {
    Column isPut = Role.PUT.isOfRow();
    return net.where(isPut.or(isWhole(key)))
        .withColumn(
            Role.COLUMN,
            functions
                .when(
                    functions.not(isPut).and(functions.max(isPut).over(sameKey(key))),
                    Role.REPLACED.value())
                .otherwise(functions.col(Role.COLUMN)));
  }

  /**
   * Returns {@link ChangeEvents} for rows that are new, or that have been {@linkplain #pair
   * paired}.
   */
  public static Dataset<Row> events(Dataset<Row> rows, List<String> key, Instant now) {
    StructType type = rows.drop(Role.COLUMN).schema().asNullable();
    Column row = functions.struct(Frames.columns(List.of(type.fieldNames())));
    Column time = functions.lit(now.toEpochMilli());
    String[] names = ChangeEvents.columns(type).fieldNames();
    if (!Role.isIn(rows.schema())) {
      return rows.select(functions.lit(null).cast(type), row, functions.lit("c"), time).toDF(names);
    }
    Column replaced =
        functions.first(functions.when(Role.REPLACED.isOfRow(), row), true).over(sameKey(key));
    Column before = functions.col("before");
    Column after = functions.col("after");
    return rows.select(
            functions.when(Role.DELETE.isOfRow(), row).otherwise(replaced).as("before"),
            functions.when(Role.PUT.isOfRow(), row).as("after"),
            functions.col(Role.COLUMN))
        .where(functions.not(Role.REPLACED.isOfRow()))
        .select(
            before,
            after,
            functions.when(before.isNull(), "c").when(after.isNull(), "d").otherwise("u"),
            time)
        .toDF(names);
  }

  /** Adds a delete for each key that a destination holds and a batch does not. */
  public static Dataset<Row> withStale(Dataset<Row> batch, Dataset<Row> held, List<String> key) {
    Dataset<Row> rows = Role.isIn(batch.schema()) ? batch : Role.PUT.of(batch);
    Column rank = functions.row_number().over(sameKey(key).orderBy(functions.lit(0)));
    return rows.union(
        Role.STALE.of(
            ViewQuery.untouched(held.where(isWhole(key)), rows, key)
                .withColumn(Role.COLUMN, rank)
                .where(functions.col(Role.COLUMN).equalTo(1))));
  }

  /** Spells, as JSON, a key that several of these rows have, if there is one. */
  public static Optional<String> sharedKey(Dataset<Row> rows, List<String> key) {
    return rows
        .where(isWhole(key))
        .groupBy(functions.struct(Frames.columns(key)).as("key"))
        .count()
        .where("count > 1")
        .select(functions.to_json(functions.col("key")))
        .as(Encoders.STRING())
        .takeAsList(1)
        .stream()
        .findFirst();
  }

  private static Column isWhole(List<String> key) {
    return Stream.of(Frames.columns(key)).map(Column::isNotNull).reduce(Column::and).orElseThrow();
  }

  private static WindowSpec sameKey(List<String> key) {
    return Window.partitionBy(Frames.columns(key));
  }
}
