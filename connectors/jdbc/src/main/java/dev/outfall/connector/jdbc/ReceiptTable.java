package dev.outfall.connector.jdbc;

import static java.util.stream.Collectors.joining;

import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Receipt;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One target table's rows in the table of receipts that stands beside it. */
final class ReceiptTable {
  static final String NAME = "_outfall_receipts";
  private static final int FORMAT_VERSION = 1;
  private static final String OF_FLOW =
      " WHERE target_table = ? AND pipeline = ? AND sink = ? AND flow = ?";

  private final Session session;
  private final String sqlName;
  private final boolean exists;
  private final String targetTable;

  ReceiptTable(Session session, String sqlName, boolean exists, String targetTable) {
    this.session = session;
    this.sqlName = sqlName;
    this.exists = exists;
    this.targetTable = targetTable;
  }

  /** Returns, for a user to run, the statement that removes a table's receipts. */
  static String deletion(@Nullable Identifier schema, List<String> targetTables) {
    return "DELETE FROM "
        + (schema == null
            ? ""
            : (schema.exact() ? Identifier.quote(schema.text()) : schema.text()) + ".")
        + NAME
        + " WHERE "
        + targetTables.stream()
            .map(table -> "target_table = '" + table.replace("'", "''") + "'")
            .collect(joining(" OR "));
  }

  Optional<SchemaChange> creation() {
    String sql =
        "CREATE TABLE "
            + sqlName
            + " (target_table text NOT NULL, pipeline text NOT NULL, sink text NOT NULL, flow text"
            + " NOT NULL, lane integer NOT NULL, format_version integer NOT NULL, generation bigint"
            + " NOT NULL, batch bigint NOT NULL, shard integer NOT NULL, manifest bigint NOT NULL,"
            + " PRIMARY KEY (target_table, pipeline, sink, flow, lane))";
    return exists
        ? Optional.empty()
        : Optional.of(new SchemaChange("create the table of receipts", sql));
  }

  /** Returns a flow's receipts by lane. */
  Map<Integer, Receipt> read(FlowId flow) throws SQLException {
    if (!exists) {
      return Map.of();
    }
    // A newer format may have other columns, so none is named before the version is known.
    return session
        .query(ReceiptTable::entry, "SELECT * FROM " + sqlName + OF_FLOW, key(flow).toArray())
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Stores a lane's next receipt, and fails unless the lane still holds what was found. */
  void replace(FlowId flow, int lane, Optional<Receipt> found, Receipt next) throws SQLException {
    List<Object> parameters = new ArrayList<>(numbers(next));
    parameters.add(FORMAT_VERSION);
    parameters.addAll(key(flow));
    parameters.add(lane);
    found.ifPresent(receipt -> parameters.addAll(numbers(receipt)));
    String sql =
        found.isEmpty()
            ? "INSERT INTO "
                + sqlName
                + " (generation, batch, shard, manifest, format_version, target_table, pipeline,"
                + " sink, flow, lane) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            : "UPDATE "
                + sqlName
                + " SET generation = ?, batch = ?, shard = ?, manifest = ?, format_version = ?"
                + OF_FLOW
                + " AND lane = ? AND generation = ? AND batch = ? AND shard = ? AND manifest = ?";
    if (session.update(sql, parameters.toArray()) != 1) {
      throw new OutageException(
          "a receipt in " + sqlName + " changed while its rows were being written", null);
    }
  }

  /** Removes the receipts of every flow. */
  void clear() throws SQLException {
    session.update("DELETE FROM " + sqlName + " WHERE target_table = ?", targetTable);
  }

  private List<String> key(FlowId flow) {
    return List.of(
        targetTable,
        FlowId.escape(flow.pipeline()),
        FlowId.escape(flow.sink()),
        FlowId.escape(flow.flow()));
  }

  private static List<Number> numbers(Receipt receipt) {
    return List.of(receipt.generation(), receipt.batch(), receipt.shard(), receipt.manifest());
  }

  private static Map.Entry<Integer, Receipt> entry(ResultSet row) throws SQLException {
    int version = row.getInt("format_version");
    if (version > FORMAT_VERSION) {
      throw new RefusedException(
          "a receipt in "
              + NAME
              + " has format version "
              + version
              + ", which is newer than this release can read",
          "upgrade Outfall");
    }
    return Map.entry(
        row.getInt("lane"),
        new Receipt(
            row.getLong("generation"),
            row.getLong("batch"),
            row.getInt("shard"),
            row.getLong("manifest")));
  }
}
