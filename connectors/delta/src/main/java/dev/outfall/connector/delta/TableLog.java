package dev.outfall.connector.delta;

import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import io.delta.kernel.Operation;
import io.delta.kernel.TableManager;
import io.delta.kernel.Transaction;
import io.delta.kernel.TransactionCommitResult;
import io.delta.kernel.commit.CommitFailedException;
import io.delta.kernel.data.Row;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.exceptions.InvalidTableException;
import io.delta.kernel.exceptions.KernelException;
import io.delta.kernel.exceptions.MaxCommitRetryLimitReachedException;
import io.delta.kernel.exceptions.TableNotFoundException;
import io.delta.kernel.exceptions.UnsupportedProtocolVersionException;
import io.delta.kernel.exceptions.UnsupportedTableFeatureException;
import io.delta.kernel.hook.PostCommitHook;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.TransactionImpl;
import io.delta.kernel.internal.actions.Format;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.Protocol;
import io.delta.kernel.internal.checkpoints.CheckpointMetaData;
import io.delta.kernel.internal.checkpoints.Checkpointer;
import io.delta.kernel.internal.replay.CreateCheckpointIterator;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import io.delta.kernel.internal.types.DataTypeJsonSerDe;
import io.delta.kernel.internal.util.FileNames;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.StringType;
import io.delta.kernel.utils.CloseableIterable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads and extends a table's log. Each change claims the version after the one it was given, and
 * returns false, having changed nothing, if a rival has taken it.
 *
 * <p>Kernel's public API cannot commit several {@code txn} actions, nor add a column without column
 * mapping. Its internal classes are therefore used.
 */
final class TableLog {
  private static final Logger LOG = LoggerFactory.getLogger(TableLog.class);
  private static final String WRITER = "Outfall";
  private static final int MAX_ATTEMPTS = 100;

  /** Reads the latest version and tries one change. */
  interface Attempt {
    boolean succeeds() throws IOException;
  }

  private final Location root;
  private final Engine engine;
  private volatile boolean vacuumed;

  TableLog(Location root, Configuration hadoop) {
    this.root = root;
    this.engine = root.isLocal() ? LocalEngine.of(hadoop) : new ObjectStoreEngine(root, hadoop);
  }

  /** Says that a {@link Vacuum} shortens this log, whatever the table's properties say. */
  void leaveToVacuum() {
    vacuumed = true;
  }

  static void untilCommitted(Attempt attempt) throws IOException {
    for (int i = 0; i < MAX_ATTEMPTS; i++) {
      if (attempt.succeeds()) {
        return;
      }
    }
    throw new OutageException(
        "other writers of the table got in first " + MAX_ATTEMPTS + " times in a row", null);
  }

  /** Returns the table's folder as Delta spells it. */
  static String path(Location root) {
    return new org.apache.hadoop.fs.Path(root.uri()).toString();
  }

  Optional<TableVersion> latest() throws IOException {
    if (root.stat().filter(entry -> !entry.isFolder()).isPresent()) {
      throw new RefusedException(root.label() + " is a file, not a Delta table", "choose a folder");
    }
    try {
      return Optional.of(TableVersion.of(engine, load()));
    } catch (TableNotFoundException e) {
      return Optional.empty();
    } catch (InvalidTableException e) {
      // A listing made while others commit can have a gap.
      throw new OutageException(
          "cannot read the table's log: " + e.getMessage(),
          "if this lasts, restore the table from a backup",
          e);
    } catch (KernelException | IllegalArgumentException e) {
      throw new RefusedException(
          "cannot open the table: " + e.getMessage(), "use another table", e);
    }
  }

  /** Returns an earlier version, unless the log no longer reaches back to it. */
  Optional<TableVersion> at(long version) {
    try {
      SnapshotImpl snapshot =
          (SnapshotImpl) TableManager.loadSnapshot(path(root)).atVersion(version).build(engine);
      return Optional.of(TableVersion.of(engine, snapshot));
    } catch (UnsupportedTableFeatureException | UnsupportedProtocolVersionException e) {
      throw new RefusedException(
          "cannot open the table: " + e.getMessage(), "use another table", e);
    } catch (KernelException e) {
      LOG.warn("Cannot open version {} of the table {}", version, root.label(), e);
      return Optional.empty();
    }
  }

  private SnapshotImpl load() {
    return (SnapshotImpl) TableManager.loadSnapshot(path(root)).build(engine);
  }

  boolean create(TableDefinition table) throws IOException {
    return define(Optional.empty(), table);
  }

  boolean alter(TableVersion base, TableDefinition table) throws IOException {
    return define(Optional.of(base.snapshot()), table);
  }

  private boolean define(Optional<SnapshotImpl> base, TableDefinition table) throws IOException {
    Optional<Metadata> old = base.map(SnapshotImpl::getMetadata);
    String schema = table.schema().json();
    Metadata metadata =
        new Metadata(
            table.id(),
            old.flatMap(Metadata::getName),
            Optional.of(table.comment()).filter(comment -> !comment.isEmpty()),
            old.map(Metadata::getFormat).orElseGet(Format::new),
            schema,
            DataTypeJsonSerDe.deserializeStructType(schema),
            VectorUtils.buildArrayValue(table.partitionColumns(), StringType.STRING),
            old.map(Metadata::getCreatedTime).orElse(Optional.of(System.currentTimeMillis())),
            VectorUtils.stringStringMapValue(table.properties()));
    Protocol protocol = base.map(SnapshotImpl::getProtocol).orElse(new Protocol(1, 2));
    Optional<Protocol> newProtocol =
        TableFeatures.autoUpgradeProtocolBasedOnMetadata(metadata, Set.of(), protocol)
            .map(upgrade -> upgrade._1)
            .or(() -> base.isEmpty() ? Optional.of(protocol) : Optional.empty());
    Operation operation = base.isEmpty() ? Operation.CREATE_TABLE : Operation.MANUAL_UPDATE;
    return commit(base, operation, newProtocol, Optional.of(metadata), LogActions.NONE);
  }

  /** Commits files and transactions in one log entry. */
  boolean commit(TableVersion base, LogActions actions) throws IOException {
    return commit(
        Optional.of(base.snapshot()),
        actions.transactions().isEmpty() ? Operation.MANUAL_UPDATE : Operation.STREAMING_UPDATE,
        Optional.empty(),
        Optional.empty(),
        actions);
  }

  private boolean commit(
      Optional<SnapshotImpl> base,
      Operation operation,
      Optional<Protocol> protocol,
      Optional<Metadata> metadata,
      LogActions own)
      throws IOException {
    Transaction transaction =
        new TransactionImpl(
            /* isCreateOrReplace= */ base.isEmpty(),
            new io.delta.kernel.internal.fs.Path(path(root)),
            base,
            WRITER,
            operation,
            protocol,
            metadata,
            own.committer(),
            /* setTxnOpt= */ Optional.empty(),
            /* newClusteringColumnsOpt= */ Optional.empty(),
            /* maxRetriesOpt= */ Optional.of(0),
            /* logCompactionInterval= */ 0,
            System::currentTimeMillis);
    List<Row> actions = own.forKernel();
    TransactionCommitResult result;
    try {
      result =
          transaction.commit(
              engine,
              CloseableIterable.inMemoryIterable(Utils.toCloseableIterator(actions.iterator())));
    } catch (MaxCommitRetryLimitReachedException e) {
      if (e.getCause() instanceof CommitFailedException failure) {
        if (failure.isConflict()) {
          return false;
        }
        throw new IOException(failure.getMessage(), failure);
      }
      throw e;
    }
    result.getPostCommitHooks().forEach(this::run);
    return true;
  }

  /** Writes a checksum or checkpoint. They only make the table quick to open. */
  private void run(PostCommitHook hook) {
    try {
      if (hook.getType() == PostCommitHook.PostCommitHookType.CHECKPOINT) {
        checkpoint(load());
      } else {
        hook.threadSafeInvoke(engine);
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cannot write a {} for the table {}", hook.getType(), root.label(), e);
    }
  }

  private void checkpoint(SnapshotImpl latest) throws IOException {
    if (!vacuumed && !latest.getTableProperties().containsKey(TableProperties.MAINTAINED)) {
      // Unlike the hook, a checkpoint of the latest version also removes expired log entries.
      latest.writeCheckpoint(engine);
      return;
    }
    // Kernel would carry a week of tombstones from checkpoint to checkpoint, though the files that
    // were removed before the log's first entry have been vacuumed.
    long vacuumedUntil = LogFolder.list(root).firstEntryTime().toEpochMilli();
    var folder = latest.getLogPath();
    CreateCheckpointIterator actions =
        new CreateCheckpointIterator(engine, latest.getLogSegment(), vacuumedUntil);
    try (actions) {
      engine
          .getParquetHandler()
          .writeParquetFileAtomically(
              FileNames.checkpointFileSingular(folder, latest.getVersion()).toString(), actions);
    }
    new Checkpointer(folder)
        .writeLastCheckpointFile(
            engine,
            new CheckpointMetaData(
                latest.getVersion(), actions.getNumberOfAddActions(), Optional.empty()));
  }
}
