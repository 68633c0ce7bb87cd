package dev.outfall.engine.plan;

/** What it takes for a batch to have one row for each key. */
public enum Reduction {
  /** It has that already, or keeps every row. */
  NONE,
  /** Each key's last row is kept. */
  LAST,
  /** No row of a key is the last, so there must not be two. */
  UNORDERED,
  /** The key is computed from the groups, and two of them must not come to the same one. */
  CHECK
}
