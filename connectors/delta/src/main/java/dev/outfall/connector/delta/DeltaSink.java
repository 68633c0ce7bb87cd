package dev.outfall.connector.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.BatchTransaction;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.ReadBack;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.Stager;
import dev.outfall.api.sink.Terms;
import dev.outfall.api.source.Slice;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One table, and the columns that go to it. */
final class DeltaSink implements BatchSink, ReadBack {
  private final Location root;
  private final StructType columns;
  private final List<String> partitionBy;
  private final Supplier<SparkSession> spark;
  private @Nullable TableLog log;

  /**
   * Touches nothing yet.
   *
   * @param partitionBy empty to follow the table
   */
  DeltaSink(
      Location root, StructType columns, List<String> partitionBy, Supplier<SparkSession> spark) {
    this.root = root;
    this.columns = columns;
    this.partitionBy = partitionBy;
    this.spark = spark;
  }

  @Override
  public Terms terms() {
    return Terms.of(root.label(), Guarantee.EXACTLY_ONCE)
        .withSortColumns(partitionBy)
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
                .filter(name -> !name.startsWith(".") && !name.equals("_delta_log"))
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
    return log().create(SchemaMerge.merge(TableDefinition.withNoColumns(partitionBy), columns));
  }

  /** Returns what the table must become to take the sink's rows, or refuses it. */
  private TableDefinition fit(TableVersion version) {
    TableDefinition table = version.definition();
    WriterRules.check(table, version.writerFeatures());
    version.checkKernelCanWrite();
    List<String> actual = table.partitionColumns();
    if (!partitionBy.isEmpty() && !lowerCase(partitionBy).equals(lowerCase(actual))) {
      throw new RefusedException(
          "partition_by names "
              + String.join(", ", partitionBy)
              + ", but the table is "
              + (actual.isEmpty()
                  ? "not partitioned"
                  : "partitioned by " + String.join(", ", actual)),
          "leave partition_by out, or write to another table");
    }
    return SchemaMerge.merge(table, columns);
  }

  private static List<String> lowerCase(List<String> names) {
    return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
  }

  @Override
  public BatchTransaction begin(FlowId flow) throws IOException {
    TableVersion version = log().latest().orElseThrow(this::changed);
    if (!fit(version).equals(version.definition())) {
      throw changed();
    }
    return new Append(flow, version.definition(), Receipts.read(version, flow));
  }

  @Override
  public Slice readBack() throws IOException {
    return log().latest().isEmpty()
        ? new Slice.Splits(List.of())
        : new Slice.Frame(SparkReader.read(spark.get(), log().path(), columns));
  }

  private OutageException changed() {
    return new OutageException(
        "the table " + root.label() + " was altered or deleted during a write", null);
  }

  private synchronized TableLog log() {
    if (log == null) {
      log = new TableLog(root, spark.get().sparkContext().hadoopConfiguration());
    }
    return log;
  }

  private final class Append implements BatchTransaction {
    private final FlowId flow;
    private final TableDefinition table;
    private final Optional<Receipt> found;

    Append(FlowId flow, TableDefinition table, Optional<Receipt> found) {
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
      return new ShardStager(root, table, columns);
    }

    @Override
    public void discard(List<String> staged) throws IOException {
      for (String shard : staged) {
        for (DataFile file : DataFile.parse(shard)) {
          root.resolve(URLDecoder.decode(file.uri(), UTF_8)).delete();
        }
      }
    }

    /**
     * Checks the latest version and claims the very next one. Kernel's own conflict check would not
     * do: it lets pass a rival's receipt with a lower batch number, and a table that was made anew.
     */
    @Override
    public void commit(Receipt receipt, List<String> staged) throws IOException {
      List<DataFile> files = new ArrayList<>();
      for (String shard : staged) {
        files.addAll(DataFile.parse(shard));
      }
      TableLog.untilCommitted(
          () -> {
            TableVersion latest =
                log()
                    .latest()
                    .filter(version -> version.definition().equals(table))
                    .orElseThrow(DeltaSink.this::changed);
            WriterRules.check(table, latest.writerFeatures());
            if (!Receipts.read(latest, flow).equals(found)) {
              throw new OutageException("another writer has committed for the same flow", null);
            }
            return log().append(latest, files, Receipts.asTransactions(flow, receipt));
          });
    }
  }
}
