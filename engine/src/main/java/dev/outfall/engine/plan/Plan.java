package dev.outfall.engine.plan;

import java.util.List;

/**
 * A pipeline with no known problem, ready to run.
 *
 * @param files the names of the files that declare its sinks
 * @param liveTasks how many tasks each input of a real-time flow may hold
 */
public record Plan(
    String name,
    List<String> files,
    List<PlannedSource> sources,
    List<PlannedSink> sinks,
    int liveTasks) {}
