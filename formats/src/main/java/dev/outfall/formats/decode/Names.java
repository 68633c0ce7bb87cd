package dev.outfall.formats.decode;

import java.text.Normalizer;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.types.StructType;

/** Finds columns by the names that an input gives them. */
public final class Names {
  private final Map<String, Integer> exact = new HashMap<>();
  private final Map<String, Integer> folded = new HashMap<>();
  private final Map<String, Integer> bare = new HashMap<>();

  public Names(StructType columns) {
    String[] names = columns.fieldNames();
    for (int i = 0; i < names.length; i++) {
      exact.putIfAbsent(names[i], i);
      folded.putIfAbsent(fold(names[i]), i);
      bare.putIfAbsent(bare(names[i]), i);
    }
    bare.remove("");
  }

  /** Returns a column's index, or -1. Letter case and surrounding spaces do not matter. */
  public int indexOf(String name) {
    Integer index = exact.get(name);
    return index != null ? index : folded.getOrDefault(fold(name), -1);
  }

  /** Returns the index of a column that differs from a name only in its punctuation, or -1. */
  public int twinOf(String name) {
    return bare.getOrDefault(bare(name), -1);
  }

  /** Describes an input that spells a column another way, and so would leave it null. */
  public static BadValueException twinProblem(String column, String written) {
    String declare = "declare the column as `" + written.strip() + "`";
    return new BadValueException(
            "it is missing, but there is " + BadValueException.quote(written),
            declare + ", or change the name in the input",
            declare)
        .in(column);
  }

  static String fold(String name) {
    return Normalizer.normalize(name.strip(), Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
  }

  private static String bare(String name) {
    return fold(name).replaceAll("[-_.\"\\h\\v\\p{Cf}]", "");
  }
}
