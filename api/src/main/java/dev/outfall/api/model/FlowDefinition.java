package dev.outfall.api.model;

import java.util.List;
import java.util.Optional;

/**
 * A query that feeds a streaming table or a sink, column by column name. The target's own {@code
 * FROM} or {@code AS} is a flow with the target's name.
 */
public record FlowDefinition(Text name, Text target, Query query, Form form) {
  /** What the query's rows mean to the target. */
  public sealed interface Form {}

  /** They are its rows. */
  public record Insert() implements Form {}

  /** They are a backfill: the query reads no stream, and runs once. */
  public record InsertOnce() implements Form {}

  /** They are all of one relation: its new rows if it only grows, and otherwise its changes. */
  public record From(Text relation) implements Form {}

  /**
   * They are changes to the rows with their keys, which may come out of order.
   *
   * @param sequence an expression, or several with commas between, that orders a key's changes
   * @param history which columns start a new version of a row; without it, only the latest version
   *     is kept
   */
  public record AutoCdc(
      List<Text> keys,
      boolean ignoresNulls,
      Optional<Text> deleteWhen,
      Text sequence,
      ColumnChoice columns,
      Optional<ColumnChoice> history)
      implements Form {}

  /** Some columns: the named ones, or all but those. */
  public record ColumnChoice(List<Text> names, boolean allExcept) {
    public static final ColumnChoice ALL = new ColumnChoice(List.of(), true);
  }
}
