package dev.outfall.connector.jdbc;

import dev.outfall.api.source.SplitReader;
import dev.outfall.formats.retract.Retractions;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/** The target table, as one transaction sees it. */
interface OpenTable extends AutoCloseable {
  Session session();

  boolean exists();

  ReceiptTable receipts();

  /**
   * Returns what it takes for the table to take such rows.
   *
   * @throws RefusedException if no change would do
   */
  List<SchemaChange> changes(RowShape shape) throws SQLException;

  /** Returns the transaction's one writer, for a table that needs no changes. */
  TableWriter writer(RowShape shape) throws SQLException;

  /**
   * Deletes the rows that some retractions claim.
   *
   * @throws RowsRefusedException if one must stay; the caller then undoes the others
   */
  void retract(StructType columns, Retractions retractions) throws Exception;

  /** Deletes every row, in a way that readers of an earlier moment do not notice. */
  void empty() throws SQLException;

  /** Does {@link #empty}, and returns what writes the rows that take the old ones' place. */
  Refill refill(RowShape shape) throws SQLException;

  default void commit() throws SQLException {
    session().commit();
  }

  /** Streams the table's rows. Closing the reader closes this table. */
  SplitReader read(StructType columns) throws SQLException;

  /** Says which column does not read back as it was written, if one does not. */
  default Optional<String> whyIncomparable(StructType columns) throws SQLException {
    return Optional.empty();
  }

  /** Ends the transaction, undoing all that was not committed. */
  @Override
  default void close() throws SQLException {
    session().close();
  }
}
