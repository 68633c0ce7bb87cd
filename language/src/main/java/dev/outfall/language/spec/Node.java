package dev.outfall.language.spec;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.InvalidPipelineException;
import dev.outfall.api.Place;
import dev.outfall.api.model.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value of a spec, with the place where it was written. Numbers and the like stay text, so {@code
 * 007} and {@code no} mean themselves.
 */
sealed interface Node {
  int DEEPEST_NESTING = 100;

  Place place();

  record Scalar(String value, Place place) implements Node {}

  record Nothing(Place place) implements Node {}

  record Items(List<Node> items, Place place) implements Node {}

  record Fields(List<Field> fields, Place place) implements Node {}

  record Field(Text name, Node value) {}

  static InvalidPipelineException unreadable(Place place, String message, @Nullable String hint) {
    return new InvalidPipelineException(List.of(new Diagnostic(place, message, hint)));
  }

  static void checkDepth(int depth, Place place) {
    if (depth > DEEPEST_NESTING) {
      throw unreadable(place, "values are nested more than " + DEEPEST_NESTING + " deep", null);
    }
  }
}
