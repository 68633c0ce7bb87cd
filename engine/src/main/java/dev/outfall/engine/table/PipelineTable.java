package dev.outfall.engine.table;

import dev.outfall.api.table.StoredTable;
import dev.outfall.api.table.TableLayout;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.spark.TableQuery;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One of the pipeline's own tables, as the flows that read it see it. Any thread may use it. */
public final class PipelineTable {
  /** The version of a table that has yet to be created. */
  public static final StoredTable.Version MISSING = new StoredTable.Version("", -1);

  /**
   * Columns that tell the rows apart; none if they are not known.
   *
   * @param proven false if two rows could agree in them after all
   */
  public record Key(List<String> columns, boolean proven) {
    public static final Key NONE = new Key(List.of(), false);
  }

  private final String name;
  private final StructType columns;
  private final Key key;
  private final TableLayout layout;
  private final StoredTable stored;
  private final SparkSession spark;
  private StoredTable.@Nullable Version latest;

  /** Takes the name as the storage has it. */
  public PipelineTable(
      String name,
      StructType columns,
      Key key,
      TableLayout layout,
      StoredTable stored,
      SparkSession spark) {
    this.name = name;
    this.columns = columns;
    this.key = key;
    this.layout = layout;
    this.stored = stored;
    this.spark = spark;
  }

  public String name() {
    return name;
  }

  /** Returns the columns that queries see. */
  public StructType columns() {
    return columns;
  }

  public Key key() {
    return key;
  }

  public TableLayout layout() {
    return layout;
  }

  public StoredTable stored() {
    return stored;
  }

  public Dataset<Row> placeholder() {
    return TableQuery.placeholder(spark, name, columns);
  }

  /** Returns the version that its writer last left, which is cheap. */
  public synchronized StoredTable.Version latest() {
    latest = latest == null ? read(stored::latest).orElse(MISSING) : latest;
    return latest;
  }

  /** Hears that its writer may have committed. */
  public synchronized void written() {
    latest = null;
  }

  public Dataset<Row> rows(StoredTable.Version version) {
    return rows(version, columns);
  }

  public Dataset<Row> rows(StoredTable.Version version, StructType wanted) {
    return version.equals(MISSING)
        ? spark.createDataFrame(List.<Row>of(), wanted)
        : read(() -> stored.rows(version.number(), wanted));
  }

  /** Returns what changed between two versions of the same table. */
  public StoredTable.Changes changes(
      StoredTable.Version after, StoredTable.Version to, StructType wanted) {
    return after.equals(to)
        ? StoredTable.Changes.NONE
        : read(() -> stored.changes(after.number(), to.number(), wanted));
  }

  private static <T> T read(Callable<T> question) {
    try {
      return question.call();
    } catch (Exception e) {
      throw Failure.unchecked(e);
    }
  }
}
