package dev.outfall.api.table;

import java.util.List;
import java.util.Map;

/**
 * What a table's declaration says besides its columns.
 *
 * @param takesDeletes whether its batches may hold {@linkplain Rows#isDelete deletes}. Such a table
 *     has no key: a delete removes one stored row that is {@linkplain RowIdentity identical} to it,
 *     and every other row is added.
 * @param comment empty for none
 * @param columnComments by the column's exact name
 */
public record TableLayout(
    boolean takesDeletes,
    List<String> partitionBy,
    List<String> clusterBy,
    String comment,
    Map<String, String> columnComments,
    Map<String, String> properties) {

  /** Returns the layout of a table that declares nothing. */
  public static TableLayout plain(boolean takesDeletes) {
    return new TableLayout(takesDeletes, List.of(), List.of(), "", Map.of(), Map.of());
  }

  /** Tells whether rows are read in the order in which they were written. */
  public boolean keepsOrder() {
    return partitionBy.isEmpty() && clusterBy.isEmpty();
  }
}
