package dev.outfall.formats.decode;

import dev.outfall.api.row.Kind;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;

/** Says which numbers a source may read as another type. */
public final class Widening {
  private static final Map<Kind, Integer> DIGITS =
      Map.of(Kind.BYTE, 3, Kind.SHORT, 5, Kind.INT, 10, Kind.LONG, 19);

  private Widening() {}

  /** Tells whether every value of one numeric type is a value of another. */
  public static boolean isExact(DataType from, DataType to) {
    int digits = Kind.find(from).map(DIGITS::get).orElse(0);
    if (to instanceof DecimalType want) {
      int room = want.precision() - want.scale();
      return from instanceof DecimalType have
          ? have.scale() <= want.scale() && have.precision() - have.scale() <= room
          : digits > 0 && digits <= room;
    }
    if (is(to, Kind.DOUBLE)) {
      return is(from, Kind.FLOAT) || (digits > 0 && !is(from, Kind.LONG));
    }
    return digits > 0 && digits <= Kind.find(to).map(DIGITS::get).orElse(0);
  }

  private static boolean is(DataType type, Kind kind) {
    return Kind.find(type).equals(Optional.of(kind));
  }
}
