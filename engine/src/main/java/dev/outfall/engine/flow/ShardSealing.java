package dev.outfall.engine.flow;

import dev.outfall.api.Identifiers;
import dev.outfall.api.connector.Location;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Terms;
import dev.outfall.engine.outbox.KeyedShardWriter;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.outbox.ShardFile;
import dev.outfall.engine.outbox.ShardWriter;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.Reduction;
import dev.outfall.engine.spark.Frames;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** Writes a batch to shard files: reduced, sorted and dealt out to lanes as its sink needs. */
record ShardSealing(PlannedFlow flow, PlannedSink sink) implements BatchWriter {
  /** Names that no query's column has. */
  private static final String ORDER = "order_" + UUID.randomUUID().toString().replace('-', '_');

  private static final String RANK = "rank_" + ORDER;

  @Override
  public Written write(Dataset<Row> rows, long batch) {
    Terms terms = sink.terms();
    Dataset<Row> ready = reduce(rows);
    if (!terms.sortColumns().isEmpty()) {
      ready = ready.sortWithinPartitions(columns(terms.sortColumns()));
    }
    Location folder = flow.folder().shards(batch);
    // An upsert has one row for each key, and so no order to keep.
    List<KeyedShardWriter.LaneFile> files =
        terms.orderedBy().isEmpty() || flow.output().mode() == Mode.UPSERT
            ? writeInTurn(ready, folder)
            : writeByKey(ready, folder);
    return new Written(
        IntStream.range(0, files.size())
            .mapToObj(i -> new Manifest.Shard(i, files.get(i).lane(), files.get(i).file()))
            .toList(),
        Manifest.Sent.NONE,
        List.of());
  }

  private List<KeyedShardWriter.LaneFile> writeInTurn(Dataset<Row> rows, Location folder) {
    StructType columns = sink.columns();
    List<ShardFile> files =
        Frames.map(rows, encoded -> new ShardWriter(folder, columns).write(encoded).iterator())
            .collect();
    return IntStream.range(0, files.size())
        .mapToObj(i -> new KeyedShardWriter.LaneFile(i % sink.terms().lanes(), files.get(i)))
        .toList();
  }

  private List<KeyedShardWriter.LaneFile> writeByKey(Dataset<Row> rows, Location folder) {
    if (flow.statefulOperators().isEmpty()) {
      BatchWriter.requireNoShuffle(rows, "and so lose the order of a key's rows");
    }
    // A batch that is small enough for one task is not worth a second transaction either.
    int tasks =
        Math.min(Frames.parts(rows), rows.sparkSession().sparkContext().defaultParallelism());
    KeyedShardWriter writer =
        new KeyedShardWriter(
            folder,
            sink.columns(),
            sink.terms().orderedBy(),
            Math.max(1, Math.min(tasks, sink.terms().lanes())));
    return Frames.map(
            rows, encoded -> writer.write(encoded, TaskContext.getPartitionId()).iterator())
        .collect();
  }

  private Dataset<Row> reduce(Dataset<Row> rows) {
    if (flow.reduction() == Reduction.NONE) {
      return rows;
    }
    if (flow.reduction() == Reduction.LAST) {
      BatchWriter.requireNoShuffle(rows, "and so lose which row of a key is the last");
    }
    Column[] key = columns(flow.output().key());
    // Each row with a null in its key is a bad row of its own.
    Column kept =
        Arrays.stream(key).map(Column::isNull).reduce(functions.col(RANK).equalTo(1), Column::or);
    Column collision =
        functions.raise_error(
            functions.concat(
                functions.lit("two groups have the key "),
                functions.to_json(functions.struct(key))));
    // Spark shuffles unless it is told that there is only one task.
    return (Frames.parts(rows) == 1 ? rows.coalesce(1) : rows)
        .withColumn(ORDER, functions.monotonically_increasing_id())
        .withColumn(
            RANK,
            functions
                .row_number()
                .over(Window.partitionBy(key).orderBy(functions.col(ORDER).desc())))
        .where(
            flow.reduction() == Reduction.LAST
                ? kept
                : functions.when(kept, true).otherwise(collision))
        .drop(ORDER, RANK);
  }

  private static Column[] columns(List<String> names) {
    return names.stream()
        .map(name -> functions.col(Identifiers.quote(name)))
        .toArray(Column[]::new);
  }
}
