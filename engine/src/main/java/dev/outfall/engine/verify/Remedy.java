package dev.outfall.engine.verify;

import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Retracting;
import dev.outfall.api.sink.Sink;
import dev.outfall.engine.outbox.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** Chooses the rows that mend one destination. */
record Remedy(Subject subject, Sink sink, Difference difference, boolean removes) {
  /**
   * A batch for a sink, if there is anything to send.
   *
   * @param left what it does not mend, and why
   */
  record Dose(Optional<Dataset<Row>> rows, long restored, long removed, List<String> left) {
    static Dose none(String why) {
      return new Dose(Optional.empty(), 0, 0, List.of(why));
    }
  }

  /** Takes the columns in which the sink's next batch is sealed. */
  Dose dose(StructType columns) {
    if (subject.factory().mode() == Mode.OVERWRITE) {
      return overwrite(columns);
    }
    if (subject.factory().mode() == Mode.DEBEZIUM && !subject.factory().keyColumns().isEmpty()) {
      return Dose.none("an old change event would undo newer ones; " + startAgain());
    }
    List<String> left = new ArrayList<>();
    Dataset<Row> restored = difference.restorable().to(columns);
    long restoredCount = restored.count();
    if (restoredCount < difference.missingCount() || !difference.isExact()) {
      left.add(
          (subject.isShared() ? "rows of other sinks are left to them, and those" : "rows")
              + " of which no copy is kept cannot be mended; "
              + startAgain());
    }
    long extra = difference.unexpectedCount() - difference.changedCount();
    Optional<String> obstacle = extra == 0 ? Optional.empty() : whyNotRemoved();
    Dataset<Row> removed = difference.removable().to(columns);
    long removedCount = extra == 0 || obstacle.isPresent() ? 0 : removed.count();
    if (removedCount < extra) {
      left.add(
          (extra - removedCount)
              + " unexpected rows were not removed: "
              + obstacle.orElse("they cannot be told by their values, so remove them by hand"));
    }
    return new Dose(
        Optional.of(
                removedCount == 0 ? restored : Role.STALE.of(removed).union(Role.PUT.of(restored)))
            .filter(unused -> restoredCount + removedCount > 0),
        restoredCount,
        removedCount,
        left);
  }

  private Dose overwrite(StructType columns) {
    long extra = difference.unexpectedCount() - difference.changedCount();
    if (subject.isShared()) {
      return Dose.none("another sink writes there too");
    } else if (extra > 0 && !removes) {
      return Dose.none(
          "writing the result again would remove " + extra + " unexpected rows: add --remove");
    }
    return new Dose(
        Optional.of(difference.result().to(columns)), difference.missingCount(), extra, List.of());
  }

  private Optional<String> whyNotRemoved() {
    if (!subject.upserts() && !(sink instanceof Retracting)) {
      return Optional.of(
          "the " + subject.factory().connector() + " connector cannot remove single rows");
    } else if (subject.isShared()) {
      return Optional.of("another sink writes there too");
    }
    return removes ? Optional.empty() : Optional.of("add --remove for that");
  }

  private String startAgain() {
    return "run --full-refresh "
        + subject.factory().name()
        + " --sinks clear sends all that the input still has";
  }
}
