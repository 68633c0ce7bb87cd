package dev.outfall.connector.delta;

import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.BatchTransaction;
import dev.outfall.api.sink.Clearable;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.ReadBack;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.Retracting;
import dev.outfall.api.sink.Stager;
import dev.outfall.api.sink.Terms;
import dev.outfall.api.source.Slice;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One table, and the columns that go to it. */
final class DeltaSink implements BatchSink, ReadBack, Clearable, Retracting {
  private static final Logger LOG = LoggerFactory.getLogger(DeltaSink.class);

  /** Others may write to the table, and Delta's own VACUUM gives them as long. */
  private static final Duration LONGEST_WRITE = Duration.ofDays(7);

  private final String name;
  private final Location root;
  private final StructType columns;
  private final Layout layout;
  private final Writing writing;
  private final TableHistory history;
  private final Maintenance maintenance;
  private long nextFileTime;

  /** Touches nothing yet. */
  DeltaSink(
      String name,
      Location root,
      StructType columns,
      Layout layout,
      Writing writing,
      Supplier<SparkSession> spark) {
    this.name = name;
    this.root = root;
    this.columns = columns;
    this.layout = layout;
    this.writing = writing;
    history = new TableHistory(root, spark, "restore the table from a backup");
    maintenance = new Maintenance(history, LONGEST_WRITE);
  }

  @Override
  public Terms terms() {
    return Terms.of(root.label(), Guarantee.EXACTLY_ONCE)
        .withSortColumns(layout.sortColumns())
        .withHowToReset("delete the folder " + root.label());
  }

  @Override
  public Map<Integer, Receipt> receipts(FlowId flow) throws IOException {
    return log()
        .latest()
        .flatMap(version -> Receipts.read(version, flow))
        .map(receipt -> Map.of(0, receipt))
        .orElse(Map.of());
  }

  @Override
  public void prepare(FlowId flow) throws IOException {
    TableLog.untilCommitted(this::tryToPrepare);
    // A failed commit leaves its data files behind, so find out first whether the log can be
    // written.
    Location probe = root.resolve("_delta_log/probe").temporarySibling();
    try {
      probe.create().close();
    } finally {
      probe.delete();
    }
  }

  private boolean tryToPrepare() throws IOException {
    // The folder is listed first, so that a rival's new table is never taken for stray files.
    Optional<String> content =
        root.stat().filter(Location.Entry::isFolder).isEmpty()
            ? Optional.empty()
            : root.list().stream()
                .map(Location.Entry::name)
                .filter(file -> !file.startsWith(".") && !file.equals(LogFolder.NAME))
                .findFirst();
    TableVersion version = log().latest().orElse(null);
    if (version != null) {
      TableDefinition wanted = fit(version);
      return wanted.equals(version.definition()) || log().alter(version, wanted);
    }
    if (content.isPresent()) {
      throw new RefusedException(
          root.label()
              + " is not a Delta table, and is not empty: it holds '"
              + content.get()
              + "'",
          "choose an empty folder");
    }
    return log().create(layout.fit(TableDefinition.withNoColumns(layout.partitionBy()), columns));
  }

  /** Returns what the table must become to take the sink's rows, or refuses it. */
  private TableDefinition fit(TableVersion version) {
    TableDefinition table = version.definition();
    WriterRules.check(table, version.writerFeatures());
    version.checkKernelCanWrite();
    TableDefinition wanted = layout.fit(table, columns);
    if (writing.way() != Writing.Way.APPEND) {
      WriterRules.checkRemovals(wanted);
    }
    if (!writing.key().isEmpty() || layout.retention().isPresent()) {
      WriterRules.checkRewrites(wanted);
    }
    return wanted;
  }

  @Override
  public BatchTransaction begin(FlowId flow) throws IOException {
    TableVersion version = log().latest().orElseThrow(this::changed);
    if (!fit(version).equals(version.definition())) {
      throw changed();
    }
    return new Batch(flow, version.definition(), Receipts.read(version, flow));
  }

  @Override
  public Slice readBack() throws IOException {
    return log().latest().isEmpty()
        ? new Slice.Splits(List.of())
        : new Slice.Frame(SparkReader.read(history.spark(), TableLog.path(root), columns));
  }

  @Override
  public void clear() throws IOException {
    TableLog.untilCommitted(
        () -> {
          TableVersion latest = log().latest().orElse(null);
          List<DataFile> files = latest == null ? List.of() : latest.files();
          if (latest == null || files.isEmpty()) {
            return true;
          }
          latest.checkKernelCanWrite();
          WriterRules.check(latest.definition(), latest.writerFeatures());
          WriterRules.checkRemovals(latest.definition());
          FileChanges removal = new FileChanges(List.of(), files, List.of());
          return log().commit(latest, new LogActions(removal, true, Map.of()));
        });
  }

  @Override
  public BatchSink retracting() {
    return new DeltaSink(
        name,
        root,
        columns,
        layout,
        new Writing(Writing.Way.RETRACT, List.of(columns.fieldNames())),
        history::spark);
  }

  /**
   * Returns a time for a commit's first file that is after every earlier file's. Only in a
   * pipeline's own table is that worth listing them, in case the clock was set back.
   */
  private synchronized long claimFileTimes(TableVersion latest, int count) throws IOException {
    long first = Math.max(System.currentTimeMillis(), nextFileTime);
    if (latest.definition().properties().containsKey(TableProperties.MAINTAINED)) {
      List<DataFile> files = history.files(latest.number());
      if (!files.isEmpty()) {
        first = Math.max(first, files.get(files.size() - 1).modificationTime() + 1);
      }
    }
    nextFileTime = first + count;
    return first;
  }

  private OutageException changed() {
    return new OutageException(
        "the table " + root.label() + " was altered or deleted during a write", null);
  }

  private TableLog log() {
    TableLog log = history.log();
    if (layout.retention().isPresent()) {
      log.leaveToVacuum();
    }
    return log;
  }

  /** The batch is committed by now, and the next one tries again. */
  private void maintain(Duration retention) {
    try {
      maintenance.run(Long.MAX_VALUE, retention);
    } catch (Exception e) {
      LOG.warn("Cannot compact or vacuum the table {}", root.label(), e);
    }
  }

  private final class Batch implements BatchTransaction {
    private final FlowId flow;
    private final TableDefinition table;
    private final Optional<Receipt> found;

    Batch(FlowId flow, TableDefinition table, Optional<Receipt> found) {
      this.flow = flow;
      this.table = table;
      this.found = found;
    }

    @Override
    public Optional<Receipt> receipt() {
      return found;
    }

    @Override
    public Stager stager(long batch) {
      return new ShardStager(root, table, columns, writing.key());
    }

    @Override
    public void discard(List<String> staged) throws IOException {
      DataFile.delete(root, DataFile.parse(staged));
    }

    /**
     * Checks the latest version and claims the very next one. Kernel's own conflict check would not
     * do: it lets pass a rival's receipt with a lower batch number, and a table that was made anew.
     */
    @Override
    public void commit(Receipt receipt, List<String> staged) throws IOException {
      List<DataFile> files = DataFile.parse(staged);
      Rewrite rewrite = new Rewrite(history, table, columns, writing, name, files);
      TableLog.untilCommitted(
          () -> {
            TableVersion latest;
            FileChanges changes;
            try {
              latest = unchanged();
              changes =
                  writing.way() == Writing.Way.OVERWRITE
                      ? new FileChanges(files, history.files(latest.number()), List.of())
                      : rewrite.after(latest.number());
            } catch (Exception e) {
              // No entry names these files, and the next attempt stages its own.
              rewrite.discard();
              DataFile.delete(root, files);
              throw e;
            }
            long time = claimFileTimes(latest, changes.added().size());
            Map<String, Long> transactions = Receipts.asTransactions(flow, receipt);
            return log()
                .commit(latest, new LogActions(changes.modifiedFrom(time), true, transactions));
          });
      DataFile.delete(root, FileRole.KEYS.among(files));
      layout.retention().ifPresent(DeltaSink.this::maintain);
    }

    /** Returns the latest version, if the batch can still follow it. */
    private TableVersion unchanged() throws IOException {
      TableVersion latest =
          log()
              .latest()
              .filter(version -> version.definition().equals(table))
              .orElseThrow(DeltaSink.this::changed);
      WriterRules.check(table, latest.writerFeatures());
      latest.checkKernelCanWrite();
      if (!Receipts.read(latest, flow).equals(found)) {
        throw new OutageException("another writer has committed for the same flow", null);
      }
      return latest;
    }
  }
}
