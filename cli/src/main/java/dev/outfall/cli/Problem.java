package dev.outfall.cli;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.Place;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.plan.Secrets;
import org.jspecify.annotations.Nullable;

/**
 * An error as it is shown, with its secrets hidden. The place is given where it is in the pipeline.
 *
 * @param excerpt the line at fault, with the part at fault marked below it
 */
record Problem(
    String message,
    @Nullable String hint,
    @Nullable String file,
    @Nullable Integer line,
    @Nullable Integer column,
    @Nullable String excerpt) {
  private static final int WIDEST_EXCERPT = 160;

  static Problem of(Failure failure) {
    if (failure.kind() == Failure.Kind.BUG) {
      return new Problem(
          "a bug in Outfall: " + failure.message(),
          "nothing is lost; please report it with the output of --debug",
          null,
          null,
          null,
          null);
    }
    return new Problem(failure.message(), failure.hint(), null, null, null, null);
  }

  static Problem of(Diagnostic diagnostic, Secrets secrets) {
    Place place = diagnostic.place();
    String hint = diagnostic.hint() == null ? null : secrets.hide(diagnostic.hint());
    return new Problem(
        secrets.hide(diagnostic.message()),
        hint,
        place.file(),
        place.line(),
        place.column(),
        place.text().isEmpty() ? null : excerpt(place, secrets.mask(place.text())));
  }

  private static String excerpt(Place place, String text) {
    int from = Math.max(place.lineStart(), place.start() - WIDEST_EXCERPT / 2);
    String line =
        text.substring(from, Math.min(text.length(), from + WIDEST_EXCERPT))
            .lines()
            .findFirst()
            .orElse("")
            .replace('\t', ' ');
    int start = Math.min(place.start() - from, line.length());
    int end = Math.min(place.end() - from, line.length());
    String number = "  " + place.line();
    return number
        + " | "
        + line.stripTrailing()
        + "\n"
        + " ".repeat(number.length())
        + " | "
        + " ".repeat(line.codePointCount(0, start))
        + "^".repeat(Math.max(1, line.codePointCount(start, end)));
  }

  String render() {
    return (file == null ? "" : file + ":" + line + ":" + column + ": ")
        + "error: "
        + message
        + (excerpt == null ? "" : "\n" + excerpt)
        + (hint == null ? "" : "\n  hint: " + hint);
  }
}
