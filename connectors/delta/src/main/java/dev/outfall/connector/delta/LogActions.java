package dev.outfall.connector.delta;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.delta.kernel.commit.Committer;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.RemoveFile;
import io.delta.kernel.internal.actions.SetTransaction;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.commit.DefaultFileSystemManagedTableOnlyCommitter;
import io.delta.kernel.internal.data.GenericRow;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A commit's actions, as Kernel takes them.
 *
 * <p>Kernel has no {@code cdc} action, and therefore refuses to both add and remove rows under a
 * change feed. So it is shown removals that change no data, which keeps its checksums right, and
 * the {@link #committer} puts the true actions in their place.
 *
 * @param changesRows false if the table's rows stay the same, as in a compaction
 * @param transactions numbers by application id
 */
record LogActions(FileChanges files, boolean changesRows, Map<String, Long> transactions) {
  static final LogActions NONE = new LogActions(FileChanges.NONE, false, Map.of());

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int REMOVE = SingleAction.FULL_SCHEMA.indexOf("remove");
  private static final StructType CDC =
      new StructType()
          .add("path", StringType.STRING)
          .add("partitionValues", new MapType(StringType.STRING, StringType.STRING, true))
          .add("size", LongType.LONG)
          .add("dataChange", BooleanType.BOOLEAN);

  List<Row> forKernel() {
    long now = System.currentTimeMillis();
    List<Row> actions = new ArrayList<>();
    transactions.forEach(
        (id, number) ->
            actions.add(
                SingleAction.createTxnSingleAction(
                    new SetTransaction(id, number, Optional.of(now)).toRow())));
    for (DataFile file : files.added()) {
      actions.add(
          SingleAction.createAddFileSingleAction(row(file, changesRows, AddFile.FULL_SCHEMA)));
    }
    files.removed().forEach(file -> actions.add(removal(file, false)));
    return actions;
  }

  Committer committer() {
    List<Row> own = new ArrayList<>();
    files.removed().forEach(file -> own.add(removal(file, changesRows)));
    StructType action = new StructType().add("cdc", CDC);
    files.feed().forEach(file -> own.add(new GenericRow(action, Map.of(0, row(file, false, CDC)))));
    return (engine, actions, commit) ->
        DefaultFileSystemManagedTableOnlyCommitter.INSTANCE.commit(
            engine,
            actions
                .filter(row -> row.isNullAt(REMOVE))
                .combine(Utils.toCloseableIterator(own.iterator())),
            commit);
  }

  private static Row removal(DataFile file, boolean dataChange) {
    ObjectNode action = JSON.valueToTree(file);
    action
        .put("dataChange", dataChange)
        .put("deletionTimestamp", System.currentTimeMillis())
        .put("extendedFileMetadata", true)
        .remove("stats");
    return SingleAction.createRemoveFileSingleAction(
        JsonUtils.rowFromJson(action.toString(), RemoveFile.FULL_SCHEMA));
  }

  private static Row row(DataFile file, boolean dataChange, StructType fields) {
    ObjectNode action = JSON.valueToTree(file);
    return JsonUtils.rowFromJson(action.put("dataChange", dataChange).toString(), fields);
  }
}
