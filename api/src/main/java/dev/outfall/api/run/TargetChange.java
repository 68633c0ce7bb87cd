package dev.outfall.api.run;

/** What a sink does whose target has changed. */
public enum TargetChange {
  /** The new target gets what is pending, and all that comes later. */
  CONTINUE,
  /** The sink starts from the beginning of what its input still has. */
  BACKFILL
}
