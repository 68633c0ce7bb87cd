package dev.outfall.formats.decode;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.row.Kind;
import dev.outfall.api.row.RowBuilder;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Tells a file in another notation from a file with some bad values: in the first, a column has
 * several values that an option would mend, and none that speaks against that option.
 */
final class NotationWatch {
  private final List<Watched> watched = new ArrayList<>();

  /** Returns a decoder that does the same as the given one, and takes note. */
  TextDecoder watch(String column, DataType type, char point, TextDecoder decoder) {
    Watched one = new Watched(column, Kind.of(type), point, decoder);
    watched.add(one);
    return one;
  }

  /** Refuses an input, once all of it was read, if it is in another notation. */
  void finish(String label) {
    for (Watched one : watched) {
      if (!one.confirmed && one.failures > 1) {
        throw requireNonNull(one.first).in(one.column).toRefusal(label);
      }
    }
  }

  private static final class Watched implements TextDecoder {
    private final String column;
    private final boolean isTime;
    private final char point;
    private final TextDecoder decoder;
    private boolean confirmed;
    private long failures;
    private @Nullable BadValueException first;

    Watched(String column, Kind kind, char point, TextDecoder decoder) {
      this.column = column;
      this.isTime = kind == Kind.DATE || kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMP_NTZ;
      this.point = point;
      this.decoder = decoder;
    }

    @Override
    public void decode(String text, RowBuilder row, int index) throws BadValueException {
      try {
        decoder.decode(text, row, index);
        confirmed = confirmed || isTime || text.indexOf(point) >= 0;
      } catch (BadValueException e) {
        if (e.isOtherNotation() && failures++ == 0) {
          first = e;
        }
        throw e;
      }
    }
  }
}
