package dev.outfall.api.model;

import java.util.List;
import java.util.Optional;

/**
 * A table that the pipeline keeps in its storage.
 *
 * @param viewQuery makes it a materialized view; without one it is a streaming table, fed by the
 *     flows that name it
 * @param columns may be none, or only some
 */
public record TableDefinition(
    Text name,
    Optional<Query> viewQuery,
    List<ColumnDefinition> columns,
    List<Expectation> expectations,
    List<Text> partitionBy,
    List<Text> clusterBy,
    Optional<String> comment,
    List<Setting> properties,
    List<Setting> options) {}
