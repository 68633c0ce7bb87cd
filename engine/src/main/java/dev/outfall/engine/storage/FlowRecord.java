package dev.outfall.engine.storage;

import java.security.SecureRandom;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * What a flow's checkpoint was made for.
 *
 * @param generation tells this checkpoint's receipts from those of any other
 * @param kind what the flow does with its input, in words that change when it could not go on
 * @param realTime whether it last ran in real time
 * @param inputs in the order of the checkpoint's positions
 * @param statefulOperators described well enough to tell when their stored state no longer fits
 * @param stateFeeders a hash of the steps before them, which a replay must not find changed
 */
public record FlowRecord(
    long generation,
    String kind,
    boolean realTime,
    List<Input> inputs,
    List<String> statefulOperators,
    int stateFeeders,
    Output output) {
  /**
   * The kind of a flow that passes on a table's changes, and so knows each row that it replaces.
   */
  public static final String CHANGES = "a table's changes";

  private static final SecureRandom RANDOM = new SecureRandom();

  /** One use of a source in the flow's query. */
  public record Input(String source, String identity) {
    public static Input ofTable(String name) {
      return new Input(name, "table " + name);
    }

    private Input renamed(UnaryOperator<String> name) {
      return equals(ofTable(source))
          ? ofTable(name.apply(source))
          : new Input(name.apply(source), identity);
    }
  }

  /** Returns it with other names for its sources and tables. */
  FlowRecord renamed(UnaryOperator<String> name) {
    return new FlowRecord(
        generation,
        kind,
        realTime,
        inputs.stream().map(input -> input.renamed(name)).toList(),
        statefulOperators,
        stateFeeders,
        output);
  }

  /** Returns a generation or a manifest's id: 63 bits, which every destination can store. */
  public static long randomId() {
    return RANDOM.nextLong() >>> 1;
  }
}
