package dev.outfall.engine.spark;

import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampType;

/** Finds the expressions that Spark fixes to the time at which it plans them. */
final class ClockReads {
  private ClockReads() {}

  /** Names this part of an expression, if it reads the clock. */
  static Optional<String> name(Expression part) {
    if (part.prettyName()
        .matches("now|current_date|current_time|current_timestamp|localtimestamp")) {
      return Optional.of(part.prettyName() + "()");
    }
    // A function such as to_date becomes a cast only in the optimizer.
    return (part instanceof Cast || part instanceof RuntimeReplaceable)
            && Plans.parts(evaluable(part)).anyMatch(ClockReads::isRelativeDate)
        ? Optional.of("relative date")
        : Optional.empty();
  }

  private static boolean isRelativeDate(Expression part) {
    if (!(part instanceof Cast cast
        && cast.dataType() instanceof DatetimeType
        && cast.child().dataType() instanceof StringType
        && cast.child().foldable())) {
      return false;
    }
    String text = constant(cast.child());
    // A time with no date is one of today.
    return text.matches("(?is)\\s*(now|today|yesterday|tomorrow)\\b.*")
        || (cast.dataType() instanceof TimestampType && text.matches("(?s)\\s*(T|\\d+:)\\d.*"));
  }

  private static String constant(Expression foldable) {
    try {
      return String.valueOf(foldable.eval(null));
    } catch (Exception e) {
      // The query itself reports this, if a row comes to it.
      return "";
    }
  }

  private static Expression evaluable(Expression part) {
    return part instanceof RuntimeReplaceable standIn
        ? evaluable(standIn.replacement())
        : part.mapChildren(ClockReads::evaluable);
  }
}
