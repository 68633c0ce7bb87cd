package dev.outfall.connector.file.sink;

import dev.outfall.api.sink.Receipt;
import java.util.List;

/** A batch's receipt, and the moves that bring its files into view. This is a stored format. */
record Commit(Receipt receipt, List<Move> moves) {
  static final int VERSION = 1;

  /**
   * One file, or a version's whole folder.
   *
   * @param staged its name in the flow's folder
   * @param target its path from the sink's folder
   */
  record Move(String staged, String target) {}
}
