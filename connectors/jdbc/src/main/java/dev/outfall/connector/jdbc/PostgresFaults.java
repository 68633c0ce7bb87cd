package dev.outfall.connector.jdbc;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Tells a row that PostgreSQL refuses from a server that fails. */
final class PostgresFaults {
  /**
   * Bad data, broken constraints, a trigger's RAISE and JSON that nests too deeply. A malformed
   * COPY stream and a sequence that has run out are in class 22 too, but are no fault of a row.
   */
  private static final Pattern ROW_AT_FAULT =
      Pattern.compile("(?!22P0[34]|2200H)2[23]...|P0001|54001");

  /**
   * The routines that find a row too large for its table or an index. Their SQLSTATE also serves
   * for outages.
   */
  private static final Pattern SIZE_CHECK =
      Pattern.compile(
          "RelationGetBufferForTuple|index_form_tuple.*|_bt_check_third_page|_hash_doinsert|GinFormTuple|gistSplit");

  private static final Pattern COLUMN_IN_CONTEXT =
      Pattern.compile("(?m)^COPY .*, line \\d+, column (.*)$");

  private PostgresFaults() {}

  static boolean isRowAtFault(PSQLException failure) {
    ServerErrorMessage error = failure.getServerErrorMessage();
    return error != null
        && (ROW_AT_FAULT.matcher(String.valueOf(error.getSQLState())).matches()
            || SIZE_CHECK.matcher(String.valueOf(error.getRoutine())).matches());
  }

  /**
   * Returns the server's reason for refusing a row, without the line number of this one COPY.
   *
   * @throws PSQLException the failure itself, if no row is at fault
   */
  static String blameRow(PSQLException failure) throws PSQLException {
    ServerErrorMessage error = failure.getServerErrorMessage();
    if (error == null || !isRowAtFault(failure)) {
      throw failure;
    }
    Matcher column = COLUMN_IN_CONTEXT.matcher(String.valueOf(error.getWhere()));
    return (column.find() ? "column '" + column.group(1) + "': " : "")
        + error.getMessage()
        + (error.getDetail() == null ? "" : ": " + error.getDetail());
  }
}
