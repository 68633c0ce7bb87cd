package dev.outfall.engine.spark;

import dev.outfall.api.model.Expectation;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Column;

/**
 * An expectation that is ready to be evaluated.
 *
 * @param reason what is said of a row that does not meet it
 * @param hint what to do when such a row stops the run
 */
public record Check(
    String name, Column condition, Expectation.Action action, String reason, String hint) {
  /**
   * Returns a check that follows from a declaration. It has no name, and its counts are not kept.
   */
  public static Check implied(
      Column condition, Expectation.Action action, String reason, String hint) {
    return new Check("", condition, action, reason, hint);
  }

  /** Returns the check that a key's column has a value. */
  public static Check ofKey(String column, Expectation.Action action, String hint) {
    return implied(
        Frames.column(column).isNotNull(), action, "its key column '" + column + "' is null", hint);
  }

  public static Check of(Expectation expectation, Column condition) {
    return new Check(
        expectation.name().value(),
        condition,
        expectation.action(),
        "it fails the expectation '" + expectation.name() + "'",
        "nothing is lost: mend the row or the query, or write ON VIOLATION DROP ROW, and run"
            + " again");
  }

  /** Returns a check that sets a row aside where this one would stop the run. */
  public Check lenient() {
    return action == Expectation.Action.FAIL
        ? new Check(name, condition, Expectation.Action.DROP, reason, hint)
        : this;
  }

  /** Returns the condition that none of some checks drops a row, if any can. */
  public static Optional<Column> keeps(List<Check> checks) {
    return checks.stream()
        .filter(check -> check.action() == Expectation.Action.DROP)
        .map(check -> check.condition().eqNullSafe(true))
        .reduce(Column::and);
  }
}
