package dev.outfall.api.model;

import java.util.List;

/** A sink. Its rows come from the flows that name it. */
public record SinkDefinition(Text name, List<Expectation> expectations, List<Setting> options) {}
