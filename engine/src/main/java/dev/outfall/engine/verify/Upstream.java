package dev.outfall.engine.verify;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.sink.Mode;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.Plan;
import dev.outfall.engine.plan.PlannedFlow;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.Work;
import dev.outfall.engine.spark.Check;
import dev.outfall.engine.spark.TableQuery;
import dev.outfall.engine.table.PipelineTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Computes a sink's rows again from the pipeline's own tables. They are only candidates, since the
 * tables or the query may have changed: a row counts if its hash is that of one that was delivered.
 */
final class Upstream {
  private static final Logger LOG = LoggerFactory.getLogger(Upstream.class);

  private final Callable<Plan> planner;
  private @Nullable List<PlannedSink> sinks;

  /** Takes what plans the pipeline, which is put off until a destination differs. */
  Upstream(Callable<Plan> planner) {
    this.planner = planner;
  }

  /** Returns the columns that tell the rows of an overwrite apart, if they are known. */
  List<String> key(Outbox outbox) {
    return flow(outbox)
        .filter(flow -> flow.work() instanceof Work.Changes && flow.tables().get(0).key().proven())
        .map(flow -> flow.tables().get(0).key().columns())
        .orElse(List.of());
  }

  /** Returns hashed rows with their digest, unless they cannot be computed. */
  Optional<Evidence.Copies> rows(Subject subject, Outbox outbox, List<String> key) {
    try {
      return flow(outbox)
          .filter(flow -> flow.output().mode() != Mode.DEBEZIUM)
          .flatMap(
              flow ->
                  rows(flow)
                      .map(
                          rows ->
                              Check.keeps(sink(outbox).orElseThrow().checks())
                                  .map(rows::where)
                                  .orElse(rows)))
          .map(rows -> subject.hashed(rows, key))
          .map(hashed -> new Evidence.Copies(hashed, Digest.of(hashed)));
    } catch (Exception e) {
      LOG.info("Cannot compute the rows of {} again", outbox.folder().sink(), e);
      return Optional.empty();
    }
  }

  private static Optional<Dataset<Row>> rows(PlannedFlow flow) {
    Map<String, PipelineTable> tables =
        Stream.concat(flow.tables().stream(), flow.streamedTables().stream())
            .collect(Collectors.toMap(PipelineTable::name, table -> table, (one, same) -> one));
    Function<String, Dataset<Row>> latest =
        name -> {
          PipelineTable table = requireNonNull(tables.get(name));
          return table.rows(table.latest());
        };
    if (flow.work() instanceof Work.Changes) {
      return Optional.of(latest.apply(flow.tables().get(0).name()));
    }
    return flow.work() instanceof Work.Stream stream
            && flow.streamedTables().size() == flow.inputs().size()
        ? Optional.of(new TableQuery(stream.query()).asBatch(latest))
        : Optional.empty();
  }

  private Optional<PlannedFlow> flow(Outbox outbox) {
    return sink(outbox).stream()
        .flatMap(sink -> sink.flows().stream())
        .filter(flow -> flow.folder().equals(outbox.folder()))
        .findFirst();
  }

  private Optional<PlannedSink> sink(Outbox outbox) {
    if (sinks == null) {
      try {
        sinks = planner.call().sinks();
      } catch (Exception e) {
        LOG.info("Cannot plan the pipeline, so its tables are not used", e);
        sinks = List.of();
      }
    }
    return sinks.stream()
        .filter(sink -> sink.factory().key().equals(outbox.folder().sink()))
        .findFirst();
  }
}
