package dev.outfall.engine.flow;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.ReadBack;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.Terms;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.KeyedShardWriter;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.outbox.Role;
import dev.outfall.engine.outbox.ShardFile;
import dev.outfall.engine.outbox.ShardWriter;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.Reduction;
import dev.outfall.engine.plan.Work;
import dev.outfall.engine.spark.Frames;
import dev.outfall.engine.spark.LastOfKeys;
import dev.outfall.engine.spark.SliceRows;
import dev.outfall.engine.table.AutoCdc;
import dev.outfall.engine.table.KeyedChanges;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** Writes a batch to shard files: reduced, sorted and dealt out to lanes as its sink needs. */
final class ShardSealing implements BatchWriter {
  private static final String LOSES_ORDER = "and so lose the order of a key's rows";

  private final Station station;
  private final PlannedFlow flow;
  private final PlannedSink sink;

  ShardSealing(Station station) {
    this.station = station;
    this.flow = station.flow();
    this.sink = station.sink();
  }

  @Override
  public Written write(Dataset<Row> rows, long batch) {
    Optional<AutoCdc> cdc =
        flow.work() instanceof Work.Stream stream ? stream.cdc() : Optional.empty();
    if (cdc.isPresent()) {
      Dataset<Row> events = AutoCdc.numbered(rows, batch);
      return cdc.get().prunes()
          ? holding(events, held -> writeReady(prune(cdc.get(), held), batch))
          : writeReady(events, batch);
    } else if (flow.output().mode() == Mode.DEBEZIUM) {
      if (isInSourceOrder() && !flow.output().key().isEmpty()) {
        BatchWriter.requireNoShuffle(rows, LOSES_ORDER);
      }
      return writeReady(KeyedChanges.events(rows, flow.output().key(), Instant.now()), batch);
    } else if (flow.output().mode() == Mode.UPSERT && station.outbox().owesSweep()) {
      return holding(reduce(rows), held -> sweep(held, batch));
    }
    if (isDealtOutByKey() && isInSourceOrder()) {
      BatchWriter.requireNoShuffle(rows, LOSES_ORDER);
    }
    return writeReady(reduce(rows), batch);
  }

  private boolean isInSourceOrder() {
    return flow.work() instanceof Work.Stream && flow.statefulOperators().isEmpty();
  }

  /** An upsert has one row for each key, and so no order to keep. */
  private boolean isDealtOutByKey() {
    return !sink.terms().orderedBy().isEmpty() && flow.output().mode() != Mode.UPSERT;
  }

  /** Keeps rows that are used twice from being computed twice. */
  static Written holding(Dataset<Row> rows, Function<Dataset<Row>, Written> use) {
    Dataset<Row> held = rows.persist();
    try {
      Frames.drain(held);
      return use.apply(held);
    } finally {
      held.unpersist();
    }
  }

  private Dataset<Row> prune(AutoCdc cdc, Dataset<Row> events) {
    station.requireDelivery();
    return cdc.prune(station.storedRows(), events);
  }

  private Written sweep(Dataset<Row> rows, long batch) {
    Reports reports = new Reports(rows.sparkSession());
    Written written =
        writeReady(
            withStaleKeys(
                rows,
                new SourceWatch(
                    sink.factory().name(), true, station.recordDrafts(0, batch), reports)),
            batch);
    long unread =
        reports.after(Manifest.Input.unread(""), null, warning -> {}, draft -> {}).rejected();
    if (unread > 0) {
      station
          .run()
          .board()
          .warn(
              flow.subject()
                  + ": "
                  + unread
                  + " rows from before the full refresh cannot be read in its present format, so"
                  + " their keys may stay");
    }
    return written;
  }

  private Dataset<Row> withStaleKeys(Dataset<Row> rows, SourceWatch watch) {
    // Making the destination ready may finish an interrupted commit, and so add keys.
    station.requireDelivery();
    SparkSession spark = rows.sparkSession();
    try (Sink destination = sink.factory().create(sink.columns())) {
      return destination instanceof ReadBack readable
          ? KeyedChanges.withStale(
              rows,
              SliceRows.of(spark, readable.readBack(), sink.columns(), watch)
                  .frame(spark, sink.columns()),
              flow.output().key())
          : rows;
    } catch (RefusedException e) {
      station
          .run()
          .board()
          .warn(flow.subject() + ": keys from before the full refresh stay: " + e.getMessage());
      return rows;
    } catch (Exception e) {
      throw Failure.explain(flow.subject(), e);
    }
  }

  /** Writes rows that are just as the sink takes them. */
  Written writeReady(Dataset<Row> rows, long batch) {
    Terms terms = sink.terms();
    List<String> order =
        Stream.concat(
                Stream.of(Role.COLUMN).filter(unused -> Role.isIn(rows.schema())),
                terms.sortColumns().stream())
            .toList();
    Dataset<Row> ready = order.isEmpty() ? rows : rows.sortWithinPartitions(Frames.columns(order));
    Location folder = flow.folder().shards(batch);
    List<KeyedShardWriter.LaneFile> files =
        led(isDealtOutByKey() ? writeByKey(ready, folder) : writeInTurn(ready, folder), folder);
    return new Written(
        IntStream.range(0, files.size())
            .mapToObj(i -> new Manifest.Shard(i, files.get(i).lane(), files.get(i).file()))
            .toList(),
        Manifest.Sent.NONE,
        List.of());
  }

  /**
   * Puts the first shard on lane 0, where it commits before any other. In a large batch it is
   * empty, so that the lanes need not wait for it.
   */
  private List<KeyedShardWriter.LaneFile> led(
      List<KeyedShardWriter.LaneFile> files, Location folder) {
    if (files.isEmpty()
        || sink.commitsWholeBatches()
        || sink.terms().guarantee() != Guarantee.EXACTLY_ONCE) {
      return files;
    }
    int first = files.get(0).lane();
    List<KeyedShardWriter.LaneFile> led = new ArrayList<>();
    if (files.stream().anyMatch(file -> file.lane() != first)
        && Manifest.isWorthAJob(files.stream().mapToLong(file -> file.file().bytes()).sum())) {
      try {
        led.add(
            new KeyedShardWriter.LaneFile(0, new ShardWriter(folder, sink.columns()).writeEmpty()));
      } catch (IOException e) {
        throw Failure.unchecked(e);
      }
    }
    files.forEach(
        file ->
            led.add(
                new KeyedShardWriter.LaneFile(
                    Math.floorMod(file.lane() - first, sink.terms().lanes()), file.file())));
    return led;
  }

  private List<KeyedShardWriter.LaneFile> writeInTurn(Dataset<Row> rows, Location folder) {
    StructType columns = sink.columns();
    List<ShardFile> files =
        Frames.collect(rows, encoded -> new ShardWriter(folder, columns).write(encoded).iterator());
    // A stream may bring several events of one key, and a repair may put a row in the place of one
    // that it removes. One lane keeps them in order.
    boolean needsOrder =
        flow.output().mode() == Mode.DEBEZIUM
            ? flow.work() instanceof Work.Stream && !flow.output().key().isEmpty()
            : flow.output().mode() == Mode.APPEND && Role.isIn(rows.schema());
    int lanes = needsOrder ? 1 : sink.terms().lanes();
    return IntStream.range(0, files.size())
        .mapToObj(i -> new KeyedShardWriter.LaneFile(i % lanes, files.get(i)))
        .toList();
  }

  private List<KeyedShardWriter.LaneFile> writeByKey(Dataset<Row> rows, Location folder) {
    // A batch that is small enough for one task is not worth a second transaction either.
    int tasks =
        Math.min(Frames.parts(rows), rows.sparkSession().sparkContext().defaultParallelism());
    KeyedShardWriter writer =
        new KeyedShardWriter(
            folder,
            sink.columns(),
            sink.terms().orderedBy(),
            Math.max(1, Math.min(tasks, sink.terms().lanes())));
    return Frames.collect(
        rows, encoded -> writer.write(encoded, TaskContext.getPartitionId()).iterator());
  }

  /** Leaves one row for each key, if the flow needs that done. */
  Dataset<Row> reduce(Dataset<Row> rows) {
    Reduction reduction = reduction(rows);
    if (reduction == Reduction.NONE) {
      return rows;
    }
    if (reduction == Reduction.LAST) {
      BatchWriter.requireNoShuffle(rows, "and so lose which row of a key is the last");
    }
    Column[] key = Frames.columns(flow.output().key());
    Column collision =
        functions.raise_error(
            functions.concat(
                functions.lit(
                    reduction == Reduction.CHECK
                        ? "two groups have the key "
                        : "two rows come in no order, from different files or through a shuffle, so"
                            + " neither is the last of the key "),
                functions.to_json(functions.struct(key))));
    return LastOfKeys.of(rows, flow.output().key(), reduction == Reduction.LAST ? null : collision);
  }

  private Reduction reduction(Dataset<Row> rows) {
    boolean isJob = flow.work() instanceof Work.Job;
    Reduction planned =
        flow.work() instanceof Work.Stream stream
            ? stream.reduction()
            : isJob && flow.output().mode() == Mode.UPSERT ? Reduction.LAST : Reduction.NONE;
    return planned == Reduction.LAST && lacksOrder(rows, isJob) ? Reduction.UNORDERED : planned;
  }

  /** A pipeline's query that shuffles is refused instead, and a job's cannot be. */
  private boolean lacksOrder(Dataset<Row> rows, boolean isJob) {
    boolean sparkScans =
        isJob || flow.inputs().stream().anyMatch(input -> !input.source().vouchesForOrder());
    return (isJob && Frames.shuffles(rows)) || (sparkScans && Frames.mixesFiles(rows));
  }
}
