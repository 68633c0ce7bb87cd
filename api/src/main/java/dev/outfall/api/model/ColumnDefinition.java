package dev.outfall.api.model;

import java.util.Optional;

/** A declared column, with its type in Spark SQL's spelling. */
public record ColumnDefinition(Text name, Text type, boolean nullable, Optional<String> comment) {}
