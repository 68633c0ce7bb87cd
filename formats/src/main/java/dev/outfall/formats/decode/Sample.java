package dev.outfall.formats.decode;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.outfall.api.RefusedException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Works out columns from the records that it is shown. */
public final class Sample {
  private final Shape root = new Shape();
  private int fields;

  /** Adds the values that come with an input, as in {@link Input#supplied}. */
  public void addSupplied(Map<String, Optional<String>> supplied) {
    ScalarShape.Readers readers = new ScalarShape.Readers(Notation.STANDARD);
    supplied.forEach(
        (name, text) -> {
          Shape column = column(name);
          text.ifPresent(value -> column.scalars.addText(value, readers));
        });
  }

  /** Returns the narrowest types that keep every value seen, in the order of first sight. */
  public StructType columns() {
    return root.struct();
  }

  Shape column(String name) {
    return field(root, name);
  }

  /** Adds the object at which a parser stands. */
  void addObject(JsonParser json) throws IOException {
    add(root, json);
  }

  private void add(Shape shape, JsonParser json) throws IOException {
    switch (json.currentToken()) {
      case START_OBJECT -> {
        shape.isObject = true;
        while (json.nextToken() != JsonToken.END_OBJECT) {
          Shape field = field(shape, json.currentName());
          json.nextToken();
          add(field, json);
        }
      }
      case START_ARRAY -> {
        Shape element = shape.element == null ? new Shape() : shape.element;
        shape.element = element;
        while (json.nextToken() != JsonToken.END_ARRAY) {
          add(element, json);
        }
      }
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> shape.scalars.addNumber(json.getText(), '.');
      case VALUE_TRUE, VALUE_FALSE -> shape.scalars.addBoolean();
      case VALUE_STRING -> shape.scalars.addString();
      default -> {}
    }
  }

  private Shape field(Shape parent, String name) {
    return parent.fields.computeIfAbsent(
        Names.fold(name),
        folded -> {
          if (++fields > Limits.FIELDS) {
            throw new RefusedException(
                "cannot infer more than " + Limits.FIELDS + " columns and fields",
                "declare the columns, with a MAP for an object whose keys are data");
          }
          Shape field = new Shape();
          field.name = name.strip();
          return field;
        });
  }

  /** What was seen at one place in the records. */
  static final class Shape {
    final ScalarShape scalars = new ScalarShape();
    private final Map<String, Shape> fields = new LinkedHashMap<>();
    private String name = "";
    private boolean isObject;
    private @Nullable Shape element;

    /** Where objects, arrays and plain values mix, a STRING keeps the JSON of each. */
    private DataType type() {
      if (scalars.isEmpty() && element == null && !fields.isEmpty()) {
        return struct();
      }
      if (scalars.isEmpty() && element != null && !isObject) {
        return DataTypes.createArrayType(element.type());
      }
      return isObject || element != null ? DataTypes.StringType : scalars.type();
    }

    private StructType struct() {
      return DataTypes.createStructType(
          fields.values().stream()
              .map(field -> DataTypes.createStructField(field.name, field.type(), true))
              .toList());
    }
  }
}
