package dev.outfall.api.model;

import dev.outfall.api.Identifiers;
import java.util.Optional;

/**
 * What computes some rows: SQL, or Java code.
 *
 * @param text the SQL; for code, only where it was declared
 */
public record Query(Text text, Optional<DatasetQuery> code) {
  public static Query sql(Text text) {
    return new Query(text, Optional.empty());
  }

  /** Returns the query of everything in a relation, or with {@code stream} of its new rows. */
  public static Query allOf(Text relation, boolean stream) {
    return sql(
        new Text(
            "SELECT * FROM " + (stream ? "STREAM " : "") + Identifiers.quote(relation.value()),
            relation.place()));
  }

  @Override
  public String toString() {
    return text.value();
  }
}
