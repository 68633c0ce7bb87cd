package dev.outfall.api.model;

import java.util.List;

/** A source. With no columns, its connector supplies or infers them. */
public record SourceDefinition(Text name, List<ColumnDefinition> columns, List<Setting> options) {}
