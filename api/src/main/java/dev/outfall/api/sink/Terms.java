package dev.outfall.api.sink;

import java.util.List;
import java.util.Optional;

/**
 * What a sink promises, and how it wants its rows. Start with {@link #of}.
 *
 * @param target where the rows go, with no secret in it
 * @param condition what must hold for the guarantee to hold, if anything
 * @param lanes how many shards may be written at once; with 1, the driver writes them in order
 * @param sortColumns the columns by which each shard's rows are sorted, so that a partitioned
 *     writer needs only one open file
 * @param orderedBy rows that agree in these columns, none of them null, share a lane and so keep
 *     their order
 * @param howToReset how a user removes the rows and their receipts, for a sink that is not {@link
 *     Clearable}; it finishes the sentence "to start with none, first ..."
 */
public record Terms(
    String target,
    Guarantee guarantee,
    Optional<String> condition,
    int lanes,
    List<String> sortColumns,
    List<String> orderedBy,
    String howToReset) {

  public static Terms of(String target, Guarantee guarantee) {
    return new Terms(
        target, guarantee, Optional.empty(), 16, List.of(), List.of(), "empty " + target);
  }

  public Terms withCondition(String text) {
    return new Terms(
        target, guarantee, Optional.of(text), lanes, sortColumns, orderedBy, howToReset);
  }

  public Terms withLanes(int count) {
    return new Terms(target, guarantee, condition, count, sortColumns, orderedBy, howToReset);
  }

  public Terms withSortColumns(List<String> columns) {
    return new Terms(target, guarantee, condition, lanes, columns, orderedBy, howToReset);
  }

  public Terms withOrderBy(List<String> columns) {
    return new Terms(target, guarantee, condition, lanes, sortColumns, columns, howToReset);
  }

  public Terms withHowToReset(String text) {
    return new Terms(target, guarantee, condition, lanes, sortColumns, orderedBy, text);
  }
}
