package dev.outfall.formats.avro;

import dev.outfall.api.row.RowBuilder;
import dev.outfall.formats.decode.BadValueException;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.Names;
import dev.outfall.formats.encode.Selection;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Makes, once for a writer's schema, what reads its records into columns. */
final class RecordReaders {
  private final Columns.Basis basis;
  private final Consumer<String> warnings;
  private final Skippers skippers = new Skippers();

  /** Takes the warnings as sentences that lack their subject, such as "has no field 'a'". */
  RecordReaders(Columns.Basis basis, Consumer<String> warnings) {
    this.basis = basis;
    this.warnings = warnings;
  }

  /** Returns the reader of whole records, which pays no heed to the index that it is given. */
  ValueReader row(Schema writer, Selection columns) {
    if (writer.getType() == Schema.Type.UNION) {
      return union(writer, branch -> row(branch, columns));
    } else if (writer.getType() == Schema.Type.RECORD) {
      return fields(writer, columns, "");
    } else if (writer.getType() == Schema.Type.NULL || columns.positions().size() != 1) {
      return ValueReader.failing(
          new BadValueException(
              "the record is an Avro " + AvroTypes.describe(writer) + ", which has no fields",
              writer.getType() == Schema.Type.NULL ? null : "declare just one column for it"));
    }
    return column(writer, columns.columns().apply(0), columns.positions().get(0), "");
  }

  private ValueReader fields(Schema writer, Selection columns, String path) {
    StructField[] wanted = columns.columns().fields();
    try {
      int[] targets = match(writer, columns.columns(), path);
      List<ValueReader> steps = new ArrayList<>();
      for (Schema.Field field : writer.getFields()) {
        int target = targets[field.pos()];
        if (target >= 0) {
          steps.add(column(field.schema(), wanted[target], columns.positions().get(target), path));
        } else {
          Skippers.Skipper skipper = skippers.of(field.schema());
          if (skipper != Skippers.NO_BYTES) {
            steps.add((in, row, unused) -> skipper.skip(in));
          }
        }
      }
      ValueReader[] inOrder = steps.toArray(ValueReader[]::new);
      return (in, row, unused) -> {
        for (ValueReader step : inOrder) {
          step.read(in, row, 0);
        }
      };
    } catch (BadValueException e) {
      return ValueReader.failing(e);
    }
  }

  /** Returns, for each of the writer's fields, the index of the column that it fills, or -1. */
  private int[] match(Schema writer, StructType columns, String path) throws BadValueException {
    Names names = new Names(columns);
    StructField[] wanted = columns.fields();
    int[] targets = new int[writer.getFields().size()];
    BitSet found = new BitSet();
    Map<Integer, String> twins = new HashMap<>();
    for (Schema.Field field : writer.getFields()) {
      int target = names.indexOf(field.name());
      if (target < 0) {
        twins.put(names.twinOf(field.name()), field.name());
      } else if (!field.name().equals(wanted[target].name())
          && writer.getField(wanted[target].name()) != null) {
        target = -1;
      } else if (found.get(target)) {
        throw new BadValueException(
                "two fields have this name, in other letter cases",
                "spell the column exactly as one of them")
            .in(wanted[target].name());
      } else {
        found.set(target);
      }
      targets[field.pos()] = target;
    }
    if (basis != Columns.Basis.READ_BACK) {
      checkAbsent(writer, wanted, found, twins, path);
    }
    return targets;
  }

  private void checkAbsent(
      Schema writer, StructField[] wanted, BitSet found, Map<Integer, String> twins, String path)
      throws BadValueException {
    int[] absent = IntStream.range(0, wanted.length).filter(i -> !found.get(i)).toArray();
    for (int i : absent) {
      if (twins.containsKey(i)) {
        throw Names.twinProblem(wanted[i].name(), twins.get(i));
      }
    }
    if (found.isEmpty() && wanted.length > 0) {
      String fields =
          writer.getFields().stream().map(Schema.Field::name).collect(Collectors.joining(", "));
      throw new BadValueException(
          "the record has none of the declared fields",
          "its fields are: " + StringUtils.abbreviate(fields, 200));
    }
    for (int i : absent) {
      if (!wanted[i].nullable()) {
        throw BadValueException.missing().in(wanted[i].name());
      }
      warnings.accept(
          "has no field '" + path + wanted[i].name() + "', so that column is null there");
    }
  }

  private ValueReader column(Schema writer, StructField column, int position, String path) {
    ValueReader value =
        of(writer, column.dataType(), column.nullable(), path + column.name() + ".");
    return (in, row, unused) -> {
      try {
        value.read(in, row, position);
      } catch (BadValueException e) {
        throw e.in(column.name());
      }
    };
  }

  private ValueReader of(Schema writer, DataType type, boolean nullable, String path) {
    if (writer.getType() == Schema.Type.UNION) {
      return union(writer, branch -> of(branch, type, nullable, path));
    } else if (writer.getType() == Schema.Type.NULL) {
      return nullable
          ? (in, row, index) -> row.setNull(index)
          : ValueReader.failing(BadValueException.missing());
    } else if (writer.getType() == Schema.Type.RECORD && type instanceof StructType struct) {
      ValueReader fields = fields(writer, Selection.all(struct), path);
      return (in, row, index) -> fields.read(in, row.setStruct(index), 0);
    } else if (writer.getType() == Schema.Type.ARRAY && type instanceof ArrayType array) {
      return array(of(writer.getElementType(), array.elementType(), array.containsNull(), path));
    } else if (writer.getType() == Schema.Type.MAP && type instanceof MapType map) {
      return map(Schema.create(Schema.Type.STRING), writer.getValueType(), map, path);
    } else if (AvroTypes.isEntries(writer) && type instanceof MapType map) {
      List<Schema.Field> entry = writer.getElementType().getFields();
      return map(entry.get(0).schema(), entry.get(1).schema(), map, path);
    }
    return ScalarReaders.of(writer, type)
        .orElseGet(() -> ValueReader.failing(mismatch(writer, type)));
  }

  /**
   * Prepares a branch when a value first takes it: unions of unions have too many to do it early.
   */
  private static ValueReader union(Schema writer, Function<Schema, ValueReader> prepare) {
    List<Schema> types = writer.getTypes();
    @Nullable ValueReader[] branches = new ValueReader[types.size()];
    return (in, row, index) -> {
      int choice = in.readChoice(branches.length);
      ValueReader branch = branches[choice];
      if (branch == null) {
        branch = prepare.apply(types.get(choice));
        branches[choice] = branch;
      }
      branch.read(in, row, index);
    };
  }

  private static ValueReader array(ValueReader element) {
    return (in, row, index) -> {
      RowBuilder elements = row.setArray(index);
      int size = 0;
      for (int count = in.readKeptBlockCount(); count > 0; count = in.readKeptBlockCount()) {
        for (int i = 0; i < count; i++) {
          element.read(in, elements, size++);
        }
      }
    };
  }

  private ValueReader map(Schema keys, Schema values, MapType type, String path) {
    ValueReader key = of(keys, type.keyType(), false, path);
    ValueReader value = of(values, type.valueType(), type.valueContainsNull(), path);
    return (in, row, index) -> {
      RowBuilder entries = row.setMap(index);
      Set<ByteBuffer> seen = new HashSet<>();
      for (int count = in.readKeptBlockCount(); count > 0; count = in.readKeptBlockCount()) {
        for (int i = 0; i < count; i++) {
          int at = 2 * seen.size();
          int start = in.position();
          key.read(in, entries, at);
          if (!seen.add(in.since(start))) {
            throw new BadValueException("the map has a key twice", null);
          }
          value.read(in, entries, at + 1);
        }
      }
    };
  }

  private static BadValueException mismatch(Schema writer, DataType type) {
    String fitting =
        switch (writer.getType()) {
          case RECORD -> "a STRUCT";
          case ARRAY -> "an ARRAY";
          case MAP -> "a MAP";
          default -> AvroTypes.scalar(writer).sql();
        };
    return new BadValueException(
        "it is an Avro " + AvroTypes.describe(writer) + ", which cannot be read as " + type.sql(),
        "declare it as " + fitting + ", and convert it in a query");
  }
}
