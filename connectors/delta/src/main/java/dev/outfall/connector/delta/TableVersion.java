package dev.outfall.connector.delta;

import dev.outfall.api.RefusedException;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.exceptions.KernelException;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import java.util.HashMap;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** A table as of one commit. */
record TableVersion(Engine engine, SnapshotImpl snapshot, TableDefinition definition) {
  static TableVersion of(Engine engine, SnapshotImpl snapshot) {
    return new TableVersion(
        engine,
        snapshot,
        new TableDefinition(
            snapshot.getMetadata().getId(),
            (StructType) DataType.fromJson(snapshot.getMetadata().getSchemaString()),
            snapshot.getPartitionColumnNames(),
            new HashMap<>(snapshot.getTableProperties())));
  }

  /** Returns the number that an application committed last. */
  Optional<Long> transaction(String applicationId) {
    return snapshot.getLatestTransactionVersion(engine, applicationId);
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
