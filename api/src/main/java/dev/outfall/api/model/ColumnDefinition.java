package dev.outfall.api.model;

/** A declared column, with its type in Spark SQL's spelling. */
public record ColumnDefinition(Text name, Text type, boolean nullable) {}
