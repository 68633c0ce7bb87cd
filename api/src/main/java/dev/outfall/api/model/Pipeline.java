package dev.outfall.api.model;

import dev.outfall.api.Diagnostic;
import java.nio.file.Path;
import java.util.List;

/**
 * Everything that a pipeline declares.
 *
 * @param folder where relative paths start
 * @param unreadable the names of objects whose statements could not be read, so that nothing
 *     further is reported about them
 * @param problems what the front end found wrong; the planner reports these with its own
 */
public record Pipeline(
    Path folder,
    List<Setting> settings,
    List<SourceDefinition> sources,
    List<ViewDefinition> views,
    List<TableDefinition> tables,
    List<SinkDefinition> sinks,
    List<FlowDefinition> flows,
    List<Text> unreadable,
    List<Diagnostic> problems) {}
