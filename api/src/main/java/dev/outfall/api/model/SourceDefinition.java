package dev.outfall.api.model;

import java.util.List;
import java.util.Optional;

/** A source. With no columns, its connector supplies or infers them. */
public record SourceDefinition(
    Text name,
    List<ColumnDefinition> columns,
    Optional<WatermarkDefinition> watermark,
    List<Setting> options) {}
