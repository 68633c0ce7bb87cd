package dev.outfall.api.model;

/**
 * A streaming query that appends to a sink, column by column name. A sink's own {@code FROM} or
 * {@code AS} is a flow with the sink's name.
 */
public record FlowDefinition(Text name, Text target, Text query) {}
