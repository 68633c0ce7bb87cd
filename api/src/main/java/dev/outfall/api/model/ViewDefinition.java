package dev.outfall.api.model;

/** A named query that stores nothing. */
public record ViewDefinition(Text name, Query query) {}
