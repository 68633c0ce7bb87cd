package dev.outfall.api.build;

import dev.outfall.api.Place;
import dev.outfall.api.model.ColumnDefinition;
import dev.outfall.api.model.DatasetQuery;
import dev.outfall.api.model.Query;
import dev.outfall.api.model.Setting;
import dev.outfall.api.model.Text;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/** Gives values the place in the user's source file at which they were declared. */
final class CallSite {
  private CallSite() {}

  /** The place's text is the value alone, on the caller's line. */
  static Text text(String value) {
    StackWalker.StackFrame caller =
        StackWalker.getInstance()
            .walk(
                frames ->
                    frames
                        .filter(
                            frame ->
                                !frame
                                    .getClassName()
                                    .matches(
                                        "java\\..*|dev\\.outfall\\.api\\.build\\.(CallSite|\\w+Builder)"))
                        .findFirst())
            .orElseThrow();
    String above = "\n".repeat(Math.max(0, caller.getLineNumber() - 1));
    return new Text(
        value,
        new Place(
            Objects.requireNonNullElse(caller.getFileName(), caller.getClassName()),
            above + value,
            above.length(),
            above.length() + value.length()));
  }

  static List<Text> texts(String... values) {
    return Arrays.stream(values).map(CallSite::text).toList();
  }

  static Setting setting(String name, Object value) {
    return new Setting(
        text(name),
        text(value instanceof Duration time ? time.toMillis() + " ms" : value.toString()));
  }

  static Query sql(String query) {
    return Query.sql(text(query));
  }

  static Query code(DatasetQuery query) {
    return new Query(text(""), Optional.of(query));
  }

  static List<ColumnDefinition> columns(StructType columns) {
    Place place = text("").place();
    return ColumnDefinition.allOf(columns, value -> new Text(value, place));
  }
}
