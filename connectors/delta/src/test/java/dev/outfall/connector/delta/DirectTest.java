package dev.outfall.connector.delta;

import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Rows;
import dev.outfall.api.row.Values;
import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.BatchTransaction;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.SinkContext;
import dev.outfall.api.sink.Stager;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.table.StoredTable;
import dev.outfall.api.table.TableLayout;
import dev.outfall.connector.delta.spark.TaskRows;
import dev.outfall.engine.storage.LocalLocation;
import dev.outfall.testkit.SharedSpark;
import dev.outfall.testkit.server.PythonReaders;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Calls the connector as the engine would, with rows that are written as SQL. */
abstract class DirectTest extends TableTest {
  static final FlowId FLOW = new FlowId("p", "s", "f");

  final SparkSession session = SharedSpark.session();
  final List<String> refusals = new ArrayList<>();
  private long batches;

  final Location root() {
    return LocalLocation.of(table);
  }

  final BatchSink writer(String columns, TableLayout layout) throws Exception {
    BatchSink sink = new DeltaConnector().writer(root(), layout, context(columns));
    if (refusals.isEmpty()) {
      sink.prepare(FLOW);
    }
    return sink;
  }

  final StoredTable open() {
    return new DeltaConnector().open(root(), session);
  }

  final void commit(BatchSink sink, String... shards) throws Exception {
    BatchTransaction transaction = sink.begin(FLOW);
    transaction.commit(nextReceipt(), stage(transaction, shards));
  }

  final Receipt nextReceipt() {
    return new Receipt(1, batches++, 0, 1);
  }

  /** Stages each query as a shard. Its last column tells which rows are deletes. */
  final List<String> stage(BatchTransaction transaction, String... shards) throws Exception {
    Stager stager = transaction.stager(batches);
    List<String> staged = new ArrayList<>();
    for (String query : shards) {
      staged.addAll(TaskRows.run(session.sql(query).coalesce(1), rows -> stage(stager, rows)));
    }
    return staged;
  }

  private static String stage(Stager stager, TaskRows rows) throws IOException {
    try {
      return stager.stage(0, new Cursor(rows));
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  private record Cursor(TaskRows rows) implements Rows {
    @Override
    public boolean next() {
      return rows.next();
    }

    @Override
    public Values row() {
      return rows.row();
    }

    @Override
    public boolean isDelete() {
      return row().getBoolean(row().size() - 1);
    }

    @Override
    public long ordinal() {
      return 0;
    }

    @Override
    public String id() {
      return "";
    }

    @Override
    public void reject(String reason) {
      throw new AssertionError(reason);
    }
  }

  /** Returns rows as lines of values joined by "|". */
  static List<String> text(Dataset<Row> rows) {
    Column[] values =
        Arrays.stream(rows.columns())
            .map(name -> Projection.named(name).cast("STRING"))
            .toArray(Column[]::new);
    return rows.select(values).collectAsList().stream().map(row -> row.mkString("|")).toList();
  }

  /** Reads the change feed from a version with delta-rs, as lines of the given columns. */
  final List<String> changeFeed(long from, String columns) throws IOException {
    Path copy = Files.createTempDirectory(pipeline.folder(), "feed");
    python(
        """
        import pyarrow.parquet as pq
        feed = pa.table(deltalake.DeltaTable(t).load_cdf(starting_version=%d).read_all())
        pq.write_table(feed.select('%s'.split(', ')), '%s/feed.parquet')
        """
            .formatted(from, columns, copy));
    return PythonReaders.parquet(copy).stream()
        .map(row -> row.values().stream().map(String::valueOf).collect(Collectors.joining("|")))
        .toList();
  }

  final FeedContext feedContext(String columns, boolean continuous) {
    return new FeedContext() {
      @Override
      public StructType columns() {
        return StructType.fromDDL(columns);
      }

      @Override
      public Location state() {
        throw new UnsupportedOperationException();
      }

      @Override
      public boolean continuous() {
        return continuous;
      }

      @Override
      public void warn(String message) {
        throw new AssertionError(message);
      }
    };
  }

  private SinkContext context(String columns) {
    return (SinkContext)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {SinkContext.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "name" -> "totals";
                  case "columns" -> StructType.fromDDL(columns);
                  case "spark" -> session;
                  case "refuseColumn" -> refusals.add(arguments[0] + ": " + arguments[1]);
                  default -> throw new UnsupportedOperationException(method.getName());
                });
  }
}
