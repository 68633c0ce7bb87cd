package dev.outfall.connector.jdbc;

import static java.util.stream.Collectors.joining;

import dev.outfall.api.RefusedException;
import dev.outfall.api.Spelling;
import dev.outfall.api.source.NewColumnsException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Matches a source's columns with those that its table or query has now. */
final class SourceColumns {
  /**
   * A column to read.
   *
   * @param index its place in the source's rows
   * @param position its place in the query's
   */
  record Found(int index, StructField field, int position) {}

  private SourceColumns() {}

  /** Returns the known columns, followed by those that only the query has. */
  static StructType grow(StructType known, OpenQuery query, Relation relation) throws SQLException {
    List<String> names = query.names();
    StructType grown = known;
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      List<Integer> alike = alike(name, names);
      if (alike.size() > 1) {
        throw ambiguous(name, alike, names, relation);
      }
      if (alike(name, List.of(known.fieldNames())).isEmpty()) {
        grown = grown.add(name, query.naturalType(i));
      }
    }
    if (grown.isEmpty()) {
      throw new RefusedException(relation + " has no columns", "add one");
    }
    return grown;
  }

  /**
   * Finds each column that the query has.
   *
   * @throws NewColumnsException if the columns were inferred, and it has more
   */
  static List<Found> match(
      JdbcSource source, StructType columns, OpenQuery query, Consumer<String> warnings)
      throws SQLException {
    Relation relation = source.relation();
    StructType grown = source.declared() ? columns : grow(columns, query, relation);
    if (grown.size() > columns.size()) {
      throw new NewColumnsException(relation.toString(), grown);
    }
    List<Found> found = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      StructField field = columns.apply(i);
      Optional<Integer> position = find(field.name(), query.names(), relation);
      String lack = relation + " has no column '" + field.name() + "'";
      if (position.isPresent()) {
        found.add(new Found(i, field, position.get()));
      } else if (source.declared()) {
        throw new RefusedException(lack, Spelling.hint(field.name(), query.names()));
      } else {
        warnings.accept(lack + " any more, so it is null");
      }
    }
    return found;
  }

  private static Optional<Integer> find(String name, List<String> names, Relation relation) {
    List<Integer> alike = alike(name, names);
    List<Integer> exact = alike.stream().filter(i -> names.get(i).equals(name)).toList();
    List<Integer> best = exact.isEmpty() ? alike : exact;
    if (best.size() > 1) {
      throw ambiguous(name, best, names, relation);
    }
    return best.stream().findFirst();
  }

  private static List<Integer> alike(String name, List<String> names) {
    return IntStream.range(0, names.size())
        .filter(i -> names.get(i).equalsIgnoreCase(name))
        .boxed()
        .toList();
  }

  private static RefusedException ambiguous(
      String name, List<Integer> positions, List<String> names, Relation relation) {
    return new RefusedException(
        "column '"
            + name
            + "' could be "
            + positions.stream().map(i -> "'" + names.get(i) + "'").collect(joining(" or "))
            + " of "
            + relation,
        "give them different names with AS, in the option 'query'");
  }
}
