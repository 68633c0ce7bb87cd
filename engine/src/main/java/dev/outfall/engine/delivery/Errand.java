package dev.outfall.engine.delivery;

import java.io.Serializable;

/** A piece of a batch's delivery that can run beside the others. */
interface Errand extends Serializable {
  /** Returns what the driver needs from it, if anything. */
  String run() throws Exception;
}
