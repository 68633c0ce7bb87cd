package dev.outfall.engine.verify;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.model.Pipeline;
import dev.outfall.api.model.SourceDefinition;
import dev.outfall.api.model.Text;
import dev.outfall.api.sink.ReadBack;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.SnapshotSource;
import dev.outfall.api.table.StoredTable;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.flow.SourceWatch;
import dev.outfall.engine.letters.DeadLetterTable;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.Columns;
import dev.outfall.engine.plan.Declarations;
import dev.outfall.engine.plan.Plan;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.PlannedSource;
import dev.outfall.engine.plan.Planner;
import dev.outfall.engine.plan.SinkFactory;
import dev.outfall.engine.plan.Workspace;
import dev.outfall.engine.spark.SliceRows;
import dev.outfall.engine.storage.Hidden;
import dev.outfall.engine.storage.LocalLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Answers a user's query over a pipeline's sources, tables, views, sinks and dead letters. */
public final class Inspector {
  private final Workspace workspace;
  private final Callable<Plan> planner;

  /**
   * Prepares to answer one query.
   *
   * @param planner plans the pipeline in a session of its own
   */
  public Inspector(Workspace workspace, Callable<Plan> planner) {
    this.workspace = workspace;
    this.planner = planner;
  }

  public Dataset<Row> query(Text sql) throws IOException {
    Map<String, Supplier<Dataset<Row>>> stored = new LinkedHashMap<>();
    stored.put(Declarations.DEAD_LETTERS, () -> DeadLetterTable.read(workspace));
    SinkFactory.all(workspace).forEach(sink -> stored.put(sink.key(), () -> readBack(sink)));
    Pipeline pipeline = workspace.declarations().pipeline();
    pipeline
        .tables()
        .forEach(table -> stored.put(table.name().key(), () -> readTable(table.name().key())));
    // A source may no longer have the change events from which its table was made.
    for (SourceDefinition source : pipeline.sources()) {
      if (workspace.storage().table(Hidden.name(source.name().key(), "state")).exists()) {
        stored.put(source.name().key(), () -> readTable(Hidden.name(source.name().key(), "table")));
      }
    }
    return new Planner(workspace, Map.of()).planQuery(sql, stored, this::readWhole);
  }

  private Dataset<Row> readTable(String name) {
    try {
      List<Outbox> flows = Outbox.open(workspace.storage().flows(name));
      StructType sealed = Columns.sealedBy(flows);
      StructType columns =
          sealed.isEmpty()
              ? planner
                  .call()
                  .table(name)
                  .orElseThrow(
                      () ->
                          new RefusedException(
                              "'" + Hidden.owner(name) + "' has no rows yet", "run the pipeline"))
                  .columns()
              : flows.stream()
                  .flatMap(flow -> flow.last().map(Manifest::refresh).stream())
                  .findFirst()
                  .map(refresh -> Columns.select(sealed, refresh.columns()))
                  .orElse(sealed);
      StoredTable table = workspace.table(name);
      Optional<StoredTable.Version> latest = table.latest();
      return latest.isEmpty()
          ? workspace.spark().createDataFrame(List.<Row>of(), columns)
          : table.rows(latest.get().number(), columns);
    } catch (Exception e) {
      throw Failure.unchecked(e);
    }
  }

  private Dataset<Row> readBack(SinkFactory factory) {
    try {
      StructType columns = Columns.sealedBy(Outbox.open(workspace.storage().flows(factory.key())));
      SinkFactory keyed = factory.asSealed();
      if (columns.isEmpty()) {
        // Nothing was delivered yet, so only the plan knows the columns and the key.
        PlannedSink planned =
            planner.call().sinks().stream()
                .filter(sink -> sink.factory().key().equals(factory.key()))
                .findFirst()
                .orElseThrow();
        columns = planned.columns();
        keyed = planned.factory();
      }
      try (Sink sink = keyed.create(columns)) {
        if (!(sink instanceof ReadBack readable)) {
          throw new RefusedException(
              "the "
                  + factory.connector()
                  + " connector of sink '"
                  + factory.name()
                  + "' cannot read its rows back",
              "add a sink with connector = 'memory'");
        }
        return SliceRows.of(
                workspace.spark(),
                readable.readBack(),
                columns,
                SourceWatch.silent(factory.name(), false))
            .frame(workspace.spark(), columns);
      }
    } catch (Exception e) {
      throw Failure.unchecked(e);
    }
  }

  /** Reads what a source has now, as a new flow would, and leaves no trace in the storage. */
  private Dataset<Row> readWhole(PlannedSource source) {
    SparkSession spark = workspace.spark();
    Dataset<Row> all = SliceRows.empty(spark).frame(spark, source.columns());
    try {
      Location scratch = LocalLocation.of(Files.createTempDirectory("outfall-"));
      try (Feed feed = source.source().open(new Preview(source.columns(), scratch))) {
        String from = null;
        for (Optional<String> to = feed.advance(null); to.isPresent(); to = feed.advance(from)) {
          SourceWatch watch = SourceWatch.silent(source.name(), source.keepsDeadLetters());
          all =
              all.union(
                  SliceRows.of(spark, feed.read(from, to.get()), source.columns(), watch)
                      .frame(spark, source.columns()));
          from = to.get();
          if (source.source() instanceof SnapshotSource) {
            break;
          }
        }
        return all;
      } finally {
        scratch.delete();
      }
    } catch (Exception e) {
      throw Failure.unchecked(e);
    }
  }

  private record Preview(StructType columns, Location state) implements FeedContext {
    @Override
    public boolean continuous() {
      return false;
    }

    @Override
    public void warn(String message) {
      // A run gives the same warnings, and a query's output has no place for them.
    }
  }
}
