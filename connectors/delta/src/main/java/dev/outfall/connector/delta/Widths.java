package dev.outfall.connector.delta;

import dev.outfall.api.row.Kind;
import java.util.Map;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;

/** Compares types that are not nested. */
final class Widths {
  private static final Map<Kind, Integer> INTEGER_DIGITS =
      Map.of(Kind.BYTE, 3, Kind.SHORT, 5, Kind.INT, 10, Kind.LONG, 19);

  private Widths() {}

  /** Tells whether one type holds every value of another exactly. */
  static boolean holds(DataType wide, DataType narrow) {
    Kind from = Kind.find(narrow).orElse(null);
    Kind to = Kind.find(wide).orElse(null);
    if (from == null || to == null || from.isNested()) {
      return false;
    }
    if (narrow instanceof DecimalType decimal) {
      return holdsDigits(wide, decimal.precision() - decimal.scale(), decimal.scale());
    }
    Integer digits = INTEGER_DIGITS.get(from);
    if (digits == null) {
      return from == to || (from == Kind.FLOAT && to == Kind.DOUBLE);
    }
    return switch (to) {
      case DECIMAL -> holdsDigits(wide, digits, 0);
      case FLOAT -> from == Kind.BYTE || from == Kind.SHORT;
      case DOUBLE -> from != Kind.LONG;
      default -> INTEGER_DIGITS.getOrDefault(to, 0) >= digits;
    };
  }

  /** Tells whether Delta's protocol lets a column change type while its files stay as they are. */
  static boolean widens(DataType from, DataType to) {
    if (!holds(to, from) || Kind.of(to) == Kind.FLOAT) {
      return false;
    }
    return !isInteger(from)
        || Kind.of(to) != Kind.DECIMAL
        || holdsDigits(to, Kind.of(from) == Kind.LONG ? 20 : 10, 0);
  }

  static boolean isInteger(DataType type) {
    return INTEGER_DIGITS.containsKey(Kind.of(type));
  }

  private static boolean holdsDigits(DataType type, int whole, int fraction) {
    return type instanceof DecimalType decimal
        && decimal.scale() >= fraction
        && decimal.precision() - decimal.scale() >= whole;
  }
}
