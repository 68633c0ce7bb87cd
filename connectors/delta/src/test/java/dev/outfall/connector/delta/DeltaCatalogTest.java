package dev.outfall.connector.delta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.testkit.Fault;
import dev.outfall.testkit.SharedSpark;
import dev.outfall.testkit.TestPipeline;
import dev.outfall.testkit.server.PythonReaders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs against Spark's own catalog, and against a stand-in for a catalog plug-in. */
public class DeltaCatalogTest {
  @TempDir Path folder;

  private TestPipeline pipeline(int rows, String sinkOptions) {
    return new TestPipeline(folder)
        .sql(
            settings()
                + "CREATE SOURCE n WITH (connector = 'numbers', rows = "
                + rows
                + ");"
                + "CREATE SINK s FROM n WITH (connector = 'delta', "
                + sinkOptions
                + ")");
  }

  private String settings() {
    return "SET spark.sql.catalog.lake = '"
        + FolderCatalog.class.getName()
        + "'; SET spark.sql.catalog.lake.root = '"
        + folder
        + "';";
  }

  @Test
  void createsWritesAndReadsATableByItsName() throws Exception {
    pipeline(2, "table = 'lake.sales.orders'")
        .run(Fault.crash(Step.AFTER_COMMIT, 1))
        .failed(Failure.Kind.BUG);
    TestPipeline writer = pipeline(3, "table = 'lake.sales.orders'");
    writer.run().succeeded();
    TestPipeline reader =
        new TestPipeline(folder)
            .storage(folder.resolve("reader"))
            .sql(
                settings()
                    + "CREATE SOURCE o WITH (connector = 'delta', table = 'lake.sales.orders');"
                    + " CREATE SINK copy FROM o WITH (connector = 'delta', path = 'copy')");
    reader.run().succeeded();

    for (String table : List.of("sales/orders", "copy")) {
      assertThat(PythonReaders.delta(folder.resolve(table)))
          .extracting(row -> row.get("id"))
          .containsExactlyInAnyOrder(0L, 1L, 2L);
    }
    assertThat(writer.verify("s").agrees()).isTrue();
    // The same receipts are the same destination.
    pipeline(4, "path = 'sales/orders'").run().succeeded();
    assertThat(PythonReaders.delta(folder.resolve("sales/orders"))).hasSize(4);
  }

  @Test
  void registersAPathInSparksOwnCatalogAndKeepsNoTableThereOtherwise() throws Exception {
    assertThat(pipeline(1, "table = 'forgotten'").run().refused()).contains("would forget it");

    pipeline(1, "table = 'default.registered', path = 'here'").run().succeeded();
    pipeline(2, "table = 'spark_catalog.default.registered'").run().succeeded();

    assertThat(PythonReaders.delta(folder.resolve("here"))).hasSize(2);
    assertThat(pipeline(2, "table = 'registered', path = 'there'").run().refused())
        .contains("is in here, and not in there");
  }

  @Test
  void namesWhatIsWrongWithAName() {
    SharedSpark.session()
        .sql("CREATE TABLE plain (id BIGINT) USING parquet LOCATION '" + folder + "/plain'");

    assertThat(pipeline(1, "table = 'plain'").run().refused())
        .contains("plain is not a Delta table");
    assertThat(pipeline(1, "table = 'main.sales.orders'").run().refused())
        .contains("Spark has no catalog 'main'", "SET spark.sql.catalog.main");
    assertThat(pipeline(1, "table = 'a b'").run().refused()).contains("is no table's name");
    assertThat(pipeline(1, "type = 'append'").run().refused()).contains("'path' or 'table'");
  }

  /** Has a Delta table for each folder at {@code root/schema/name}. */
  public static final class FolderCatalog implements TableCatalog {
    private String name;
    private Path root;

    @Override
    public void initialize(String given, CaseInsensitiveStringMap options) {
      name = given;
      root = Path.of(options.get("root"));
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public Table loadTable(Identifier table) throws NoSuchTableException {
      if (!Files.isDirectory(folder(table))) {
        throw new NoSuchTableException(table);
      }
      return new Table() {
        @Override
        public String name() {
          return table.name();
        }

        @Override
        public Set<TableCapability> capabilities() {
          return Set.of();
        }

        @Override
        public Map<String, String> properties() {
          return Map.of(PROP_PROVIDER, "delta", PROP_LOCATION, "file:" + folder(table));
        }
      };
    }

    @Override
    public Table createTable(Identifier table, TableInfo definition) {
      assertThat(definition.properties()).containsEntry(PROP_PROVIDER, "delta");
      assertThat(folder(table).toFile().mkdirs()).isTrue();
      return null;
    }

    private Path folder(Identifier table) {
      return root.resolve(table.namespace()[0]).resolve(table.name());
    }

    @Override
    public Identifier[] listTables(String[] schema) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Table alterTable(Identifier table, TableChange... changes) {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean dropTable(Identifier table) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void renameTable(Identifier from, Identifier to) {
      throw new UnsupportedOperationException();
    }
  }
}
