package dev.outfall.api.model;

/**
 * Says that a column is a source's event time, and how long its rows may be delayed.
 *
 * @param delay an interval in Spark SQL's spelling
 */
public record WatermarkDefinition(Text column, Text delay) {}
