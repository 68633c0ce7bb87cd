package dev.outfall.engine.plan;

import dev.outfall.engine.storage.Output;
import dev.outfall.engine.table.PipelineTable;
import java.util.List;

/**
 * What a flow reads, does and gives.
 *
 * @param inputs its streams in the order in which Spark numbers them, or its snapshot
 * @param tables those that it reads whole or by their changes
 */
public record Feeding(
    List<PlannedSource> inputs, List<PipelineTable> tables, Output output, Work work) {}
