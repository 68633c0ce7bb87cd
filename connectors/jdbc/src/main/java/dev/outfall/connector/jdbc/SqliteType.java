package dev.outfall.connector.jdbc;

import dev.outfall.api.row.Kind;
import java.math.MathContext;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;

/**
 * What SQLite does to the values of a column.
 *
 * @param isRowId whether the column is an INTEGER PRIMARY KEY, which puts a number in a null's
 *     place
 */
record SqliteType(Affinity affinity, boolean isRowId) {
  /** The kind of value into which a column turns all that it can. */
  enum Affinity {
    INTEGER,
    TEXT,
    NONE,
    REAL,
    NUMERIC;

    /** Applies SQLite's rules, in their order. */
    static Affinity of(String declaredType) {
      String type = declaredType.toUpperCase(Locale.ROOT);
      if (type.contains("INT")) {
        return INTEGER;
      }
      if (Stream.of("CHAR", "CLOB", "TEXT").anyMatch(type::contains)) {
        return TEXT;
      }
      if (type.isEmpty() || type.contains("BLOB")) {
        return NONE;
      }
      return Stream.of("REAL", "FLOA", "DOUB").anyMatch(type::contains) ? REAL : NUMERIC;
    }
  }

  /** A decimal of up to this many digits comes back unchanged from the nearest double. */
  static final MathContext DIGITS_OF_A_DOUBLE = new MathContext(15);

  /** Returns the SQL type of a new column. */
  static String natural(DataType input) {
    return switch (Kind.of(input)) {
      case BOOLEAN, BYTE, SHORT, INT, LONG -> "INTEGER";
      case FLOAT, DOUBLE -> "REAL";
      case BINARY -> "BLOB";
      default -> "TEXT";
    };
  }

  /** Tells whether the column suits a type. It may still be unfit for single values. */
  boolean suits(DataType input) {
    return switch (Kind.of(input)) {
      case BYTE, SHORT, INT, LONG, DECIMAL, BINARY -> true;
      case BOOLEAN, FLOAT, DOUBLE -> affinity != Affinity.TEXT;
      default -> affinity != Affinity.INTEGER && affinity != Affinity.REAL;
    };
  }

  /** Tells whether a column that suits a type stores any two of its values differently. */
  boolean keepsApart(DataType input) {
    return keepsText()
        || switch (Kind.of(input)) {
          case STRING -> false;
          case LONG -> affinity != Affinity.REAL;
          case DECIMAL -> {
            DecimalType decimal = (DecimalType) input;
            boolean storedWhole = decimal.scale() == 0 && affinity != Affinity.REAL;
            yield decimal.precision()
                <= (storedWhole ? Decimal.MAX_LONG_DIGITS() : DIGITS_OF_A_DOUBLE.getPrecision());
          }
          default -> true;
        };
  }

  boolean keepsText() {
    return affinity == Affinity.TEXT || affinity == Affinity.NONE;
  }
}
