package dev.outfall.engine.delivery;

import java.io.Serializable;
import java.util.List;

/** A piece of a batch's delivery that can run beside the others. */
interface Errand extends Serializable {
  /** Returns what the driver needs from it, if anything. */
  List<String> run() throws Exception;
}
