package dev.outfall.connector.file.source;

import dev.outfall.api.source.BadRowException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Points out a file that gave nothing but dead letters, since it then counts as read. */
final class RowTally {
  private boolean anyGood;
  private long bad;
  private @Nullable BadRowException first;

  void addGood() {
    anyGood = true;
  }

  void addBad(BadRowException row) {
    first = first == null ? row : first;
    bad++;
  }

  /** Judges the file, once all of it was read. */
  void finish(String file, Consumer<String> warnings) {
    if (first != null && !anyGood) {
      warnings.accept(
          file
              + " has no good row, and gave "
              + bad
              + (bad == 1 ? " dead letter" : " dead letters")
              + " ("
              + first.reason()
              + first.hint().map(hint -> "; " + hint).orElse("")
              + "); to read it again, give it a new name");
    }
  }
}
