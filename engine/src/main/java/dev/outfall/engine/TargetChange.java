package dev.outfall.engine;

/** What a sink does whose target has changed: the choices of {@code --on-change}. */
public enum TargetChange {
  /** The new target gets what is pending, and all that comes later. */
  CONTINUE,
  /** The sink starts from the beginning of what its input still has. */
  BACKFILL
}
