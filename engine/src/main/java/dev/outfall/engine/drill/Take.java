package dev.outfall.engine.drill;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.Identifiers;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.ReadBack;
import dev.outfall.api.sink.Sink;
import dev.outfall.engine.Engine;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.outbox.RowHasher;
import dev.outfall.engine.plan.Plan;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.PlannedSource;
import dev.outfall.engine.plan.SinkFactory;
import dev.outfall.engine.plan.Work;
import dev.outfall.engine.spark.Frames;
import dev.outfall.engine.spark.TableQuery;
import dev.outfall.engine.status.Status;
import dev.outfall.engine.verify.Verdict;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import scala.Tuple2;

/** A scratch copy of the pipeline that has run to its end, and what its sinks now hold. */
final class Take {
  private final Engine engine;
  private final Plan plan;
  private final Map<String, Verdict> verdicts = new HashMap<>();

  Take(Engine engine) throws IOException {
    this.engine = engine;
    this.plan = engine.validate();
  }

  Plan plan() {
    return plan;
  }

  /** Compares a sink's destination with what this copy itself sealed for it. */
  Verdict verdict(String sink) throws IOException {
    if (verdicts.isEmpty()) {
      engine.verify().forEach(verdict -> verdicts.put(verdict.name(), verdict));
    }
    return requireNonNull(verdicts.get(sink));
  }

  /** Returns those of some sinks or tables that were given rows. */
  static List<Schedule.Target> targets(Stream<PlannedSink> candidates) throws IOException {
    List<Schedule.Target> targets = new ArrayList<>();
    for (PlannedSink target : candidates.toList()) {
      int batches = 0;
      for (PlannedFlow flow : target.flows()) {
        batches += batchesWithRows(Outbox.open(flow.folder()));
      }
      if (batches > 0) {
        targets.add(new Schedule.Target(target.factory().key(), batches));
      }
    }
    return targets;
  }

  /** Counts only the batches that are kept, since too low a count merely makes the kills early. */
  private static int batchesWithRows(Outbox outbox) throws IOException {
    int count = 0;
    for (long batch = outbox.lastBatch(); batch >= 0; batch--) {
      Optional<Manifest> manifest = outbox.retained(batch);
      if (manifest.isEmpty()) {
        break;
      }
      count += manifest.get().shards().isEmpty() ? 0 : 1;
    }
    return Math.max(count, outbox.cursor().committed() > 0 ? 1 : 0);
  }

  /** Returns, by name, how many records were read from each source of a sink. */
  Map<String, Long> input(String sink) throws IOException {
    Set<String> sources =
        flowsBehind(sink)
            .flatMap(flow -> flow.inputs().stream())
            .map(PlannedSource::name)
            .collect(Collectors.toSet());
    return engine.status().sources().stream()
        .filter(source -> sources.contains(source.name()))
        .collect(Collectors.toMap(Status.SourceStatus::name, Status.SourceStatus::read));
  }

  /** Names a function on the way to a sink that is random or reads the clock. */
  Optional<String> varyingFunction(String sink) {
    return flowsBehind(sink)
        .flatMap(flow -> query(flow.work()).stream())
        .flatMap(query -> query.randomFunction().or(query::clockFunction).stream())
        .findFirst();
  }

  /** Says why a sink's destination rightly holds fewer rows than it was given, if it does. */
  Optional<String> whyIncomplete(String sink) throws Exception {
    try (Sink open = open(sink)) {
      return ((ReadBack) open).whyIncomplete();
    }
  }

  List<String> columns(String sink) {
    return List.of(planned(sink).columns().fieldNames());
  }

  /** Hashes some columns of each row that a sink holds. Of a key's versions, the last counts. */
  JavaRDD<Long> hashes(String sink, List<String> columns) throws Exception {
    SinkFactory factory = planned(sink).factory();
    List<String> key;
    try (Sink open = open(sink)) {
      key =
          factory.mode() == Mode.UPSERT && ((ReadBack) open).keepsVersions()
              ? factory.keyColumns()
              : List.of();
    }
    Dataset<Row> rows = engine.query("SELECT * FROM " + Identifiers.quote(sink));
    StructType type = rows.schema();
    JavaRDD<Tuple2<Long, Long>> keyed =
        Frames.mapRows(
            rows,
            () -> {
              RowHasher ofKey = new RowHasher(type, key);
              RowHasher ofRow = new RowHasher(type, columns);
              return row -> new Tuple2<>(ofKey.hash(row.values()), ofRow.hash(row.values()));
            });
    return key.isEmpty()
        ? keyed.map(Tuple2::_2)
        : keyed
            .zipWithIndex()
            .keyBy(version -> version._1()._1())
            .reduceByKey((one, other) -> one._2() > other._2() ? one : other)
            .map(last -> last._2()._1()._2());
  }

  private Sink open(String sink) {
    PlannedSink planned = planned(sink);
    return planned.factory().create(planned.columns());
  }

  private PlannedSink planned(String sink) {
    return plan.sinks().stream()
        .filter(planned -> planned.factory().name().equals(sink))
        .findFirst()
        .orElseThrow();
  }

  private Stream<PlannedFlow> flowsBehind(String sink) {
    List<PlannedFlow> own = planned(sink).flows();
    Set<String> tables =
        plan.withUpstream(own.stream().flatMap(flow -> flow.upstream().stream()).toList());
    return Stream.concat(
        own.stream(),
        plan.tables().stream()
            .filter(table -> tables.contains(table.table().name()))
            .flatMap(table -> table.writer().flows().stream()));
  }

  private static Optional<TableQuery> query(Work work) {
    if (work instanceof Work.Stream stream) {
      return Optional.of(new TableQuery(stream.query()));
    } else if (work instanceof Work.Refresh refresh) {
      return Optional.of(new TableQuery(refresh.query().unbound()));
    }
    return work instanceof Work.Backfill backfill
        ? Optional.of(backfill.query())
        : Optional.empty();
  }
}
