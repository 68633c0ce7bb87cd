package dev.outfall.formats.decode;

import dev.outfall.api.RefusedException;
import dev.outfall.api.source.NewColumnsException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The columns that rows are to have. */
public record Columns(StructType schema, Basis basis) implements Serializable {
  /** Where the columns come from, which decides how forgiving a reader is. */
  public enum Basis {
    /** The user chose them, so the input's other columns are ignored. */
    DECLARED,
    /** They were taken from earlier input, so other columns are asked for. */
    INFERRED,
    /** A sink wrote the input, so a missing column is null with no further ado. */
    READ_BACK;

    /** Returns a type's decoder, which for an inferred number takes no text such as 007. */
    public TextDecoder decoder(DataType type, Notation notation) {
      TextDecoder decoder = TextDecoder.of(type, notation);
      return this == INFERRED ? ScalarShape.guard(type, decoder) : decoder;
    }
  }

  /** Returns these columns, followed by the columns and struct fields that only others have. */
  public StructType grownBy(StructType others) {
    return grow(schema, others);
  }

  /**
   * Asks for the columns of an input that inferred ones lack.
   *
   * @throws NewColumnsException if there are any
   */
  public void requireAll(StructType found, String label) {
    if (basis == Basis.INFERRED && !grownBy(found).equals(schema)) {
      throw new NewColumnsException(label, grownBy(found));
    }
  }

  /**
   * Checks that an input can do without some columns, and warns of them.
   *
   * @throws RefusedException if one is NOT NULL
   */
  public void allowMissing(List<StructField> missing, String label, Consumer<String> warnings) {
    if (basis == Basis.READ_BACK) {
      return;
    }
    for (StructField column : missing) {
      String lack = label + " has no column '" + column.name() + "'";
      if (!column.nullable()) {
        throw new RefusedException(
            lack + ", which is declared NOT NULL", "add the column to the file, or drop NOT NULL");
      }
      warnings.accept(lack + ", so it is null there");
    }
  }

  private static StructType grow(StructType known, StructType others) {
    Names names = new Names(known);
    List<StructField> fields = new ArrayList<>(List.of(known.fields()));
    for (StructField other : others.fields()) {
      int index = names.indexOf(other.name());
      if (index < 0) {
        fields.add(other);
      } else {
        StructField field = fields.get(index);
        DataType type = grow(field.dataType(), other.dataType());
        fields.set(index, new StructField(field.name(), type, field.nullable(), field.metadata()));
      }
    }
    return new StructType(fields.toArray(StructField[]::new));
  }

  private static DataType grow(DataType known, DataType other) {
    if (known instanceof StructType struct && other instanceof StructType more) {
      return grow(struct, more);
    }
    if (known instanceof ArrayType array && other instanceof ArrayType more) {
      return new ArrayType(grow(array.elementType(), more.elementType()), array.containsNull());
    }
    if (known instanceof MapType map && other instanceof MapType more) {
      return new MapType(
          grow(map.keyType(), more.keyType()),
          grow(map.valueType(), more.valueType()),
          map.valueContainsNull());
    }
    return known;
  }
}
