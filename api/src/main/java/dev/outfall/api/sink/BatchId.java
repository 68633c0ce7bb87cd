package dev.outfall.api.sink;

import java.io.Serializable;

/**
 * Names a sealed batch. Every attempt to deliver it has the same name, and no other batch has.
 *
 * @param generation a random number, born with the flow's checkpoint; a full refresh brings another
 * @param number grows from batch to batch within a generation, though not always by one
 * @param manifest a random number of this batch
 */
public record BatchId(FlowId flow, long generation, long number, long manifest)
    implements Serializable {
  /**
   * Names the flow and its generation. With {@link #number}, it suits Delta's {@code txnAppId} and
   * {@code txnVersion}.
   */
  public String stream() {
    return "outfall." + flow.key() + "." + Long.toHexString(generation);
  }

  /** Returns a short ASCII text that suits an idempotency key. */
  public String key() {
    return number + "-" + Long.toHexString(manifest);
  }
}
