package dev.outfall.connector.delta;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.api.RefusedException;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.exceptions.KernelException;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.ScanImpl;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** A table as of one commit. */
record TableVersion(Engine engine, SnapshotImpl snapshot, TableDefinition definition) {
  private static final ObjectMapper JSON = new ObjectMapper();

  static TableVersion of(Engine engine, SnapshotImpl snapshot) {
    return new TableVersion(
        engine,
        snapshot,
        new TableDefinition(
            snapshot.getMetadata().getId(),
            (StructType) DataType.fromJson(snapshot.getMetadata().getSchemaString()),
            snapshot.getPartitionColumnNames(),
            new HashMap<>(snapshot.getTableProperties()),
            snapshot.getMetadata().getDescription().orElse("")));
  }

  long number() {
    return snapshot.getVersion();
  }

  /** Returns the number that an application committed last. */
  Optional<Long> transaction(String applicationId) {
    return snapshot.getLatestTransactionVersion(engine, applicationId);
  }

  List<DataFile> files() throws IOException {
    ScanImpl scan = (ScanImpl) snapshot.getScanBuilder().build();
    List<DataFile> files = new ArrayList<>();
    try (CloseableIterator<Row> rows =
        Utils.intoRows(scan.getScanFiles(engine, /* includeStats= */ true))) {
      while (rows.hasNext()) {
        Row add = rows.next().getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL);
        files.add(DataFile.of(JSON.readTree(JsonUtils.rowToJson(add))));
      }
    }
    return files;
  }

  Set<String> writerFeatures() {
    return snapshot.getProtocol().getWriterFeatures();
  }

  void checkKernelCanWrite() {
    try {
      TableFeatures.validateKernelCanWriteToTable(
          snapshot.getProtocol(), snapshot.getMetadata(), snapshot.getPath());
    } catch (KernelException e) {
      throw new RefusedException(
          "cannot write to the table: " + e.getMessage(), "write to another table", e);
    }
  }
}
