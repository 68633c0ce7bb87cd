package dev.outfall.engine.fault;

/** The points between the steps of sealing and delivering a batch, in order. */
public enum Step {
  BEFORE_SHARDS,
  /** The shards are on disk, and the manifest is not. */
  AFTER_SHARDS,
  /** The batch is sealed, and its sources' dead letters are not yet in place. */
  AFTER_MANIFEST,
  /** Only Spark's checkpoint has yet to move. */
  BEFORE_CHECKPOINT,
  BEFORE_PREPARE,
  AFTER_PREPARE,
  BEFORE_BEGIN,
  AFTER_BEGIN,
  /** A shard's rows are sent or staged, and its dead letters are not yet saved. */
  AFTER_WRITE,
  BEFORE_COMMIT,
  /** The destination has committed. A failure here is a lost reply. */
  AFTER_COMMIT,
  BEFORE_CURSOR,
  AFTER_CURSOR
}
