package dev.outfall.engine.plan;

import java.util.List;

/** A pipeline with no known problem, ready to run. */
public record Plan(String name, List<PlannedSource> sources, List<PlannedSink> sinks) {}
