package dev.outfall.engine.plan;

import dev.outfall.engine.table.PipelineTable;

/** One of the pipeline's own tables, as it is read and as it is written. */
public record PlannedTable(PipelineTable table, PlannedSink writer) {}
