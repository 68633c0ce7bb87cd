package dev.outfall.connector.delta;

import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Receipt;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * How a flow's receipt is kept in a table: as {@code txn} actions, each an application id and one
 * number. They need no table feature, and every Delta client keeps them in its checkpoints.
 */
final class Receipts {
  private static final long FORMAT = 1;

  private Receipts() {}

  /** Returns the numbers to commit, by application id. */
  static Map<String, Long> asTransactions(FlowId flow, Receipt receipt) {
    return new TreeMap<>(
        Map.of(
            id(flow, "format"), FORMAT,
            id(flow, "generation"), receipt.generation(),
            id(flow, "batch"), receipt.batch(),
            id(flow, "manifest"), receipt.manifest()));
  }

  static Optional<Receipt> read(TableVersion version, FlowId flow) {
    Optional<Long> format = version.transaction(id(flow, "format"));
    if (format.isEmpty()) {
      return Optional.empty();
    }
    if (format.get() > FORMAT) {
      throw new RefusedException(
          "the table's receipt was written by a newer Outfall", "upgrade Outfall");
    }
    return Optional.of(
        new Receipt(
            part(version, flow, "generation"),
            part(version, flow, "batch"),
            0,
            part(version, flow, "manifest")));
  }

  private static long part(TableVersion version, FlowId flow, String name) {
    String id = id(flow, name);
    return version
        .transaction(id)
        .orElseThrow(
            () ->
                new RefusedException(
                    "the table's log has lost the transaction '" + id + "'",
                    "restore the table from a backup"));
  }

  private static String id(FlowId flow, String part) {
    return "outfall." + flow.key() + "." + part;
  }
}
