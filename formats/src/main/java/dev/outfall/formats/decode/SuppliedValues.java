package dev.outfall.formats.decode;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.row.RowBuilder;
import java.time.ZoneId;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** The values that come with an input, for the columns that its records lack. */
public final class SuppliedValues {
  private record Value(StructField column, Optional<String> text, TextDecoder decoder) {}

  private final String label;
  private final @Nullable Value[] values;

  public SuppliedValues(Input input, Columns columns, ZoneId zone) {
    this.label = input.label();
    this.values = new Value[columns.schema().size()];
    Names names = new Names(columns.schema());
    input
        .supplied()
        .forEach(
            (name, text) -> {
              int index = names.indexOf(name);
              if (index >= 0) {
                StructField column = columns.schema().fields()[index];
                TextDecoder decoder =
                    columns.basis().decoder(column.dataType(), Notation.standard(zone));
                values[index] = new Value(column, text, decoder);
              }
            });
  }

  boolean has(int index) {
    return values[index] != null;
  }

  /** Sets a column that {@link #has} a value. A bad one is every row's, so it refuses the input. */
  public void set(RowBuilder row, int index) {
    Value value = requireNonNull(values[index]);
    try {
      if (value.text().isPresent()) {
        value.decoder().decode(value.text().get(), row, index);
      } else if (!value.column().nullable()) {
        throw BadValueException.missing();
      }
    } catch (BadValueException e) {
      throw e.in(value.column().name())
          .orHint("rename the folder that gives this value, or declare the column as STRING")
          .toRefusal(label);
    }
  }

  /** Returns the indexes of the columns that have a value, or of those that have none. */
  public int[] indexes(boolean supplied) {
    return IntStream.range(0, values.length).filter(i -> has(i) == supplied).toArray();
  }
}
