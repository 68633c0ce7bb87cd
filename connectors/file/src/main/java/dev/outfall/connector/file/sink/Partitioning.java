package dev.outfall.connector.file.sink;

import static dev.outfall.connector.file.sink.FileSinkConnector.PARTITION_BY;
import static dev.outfall.formats.partition.HiveFolders.MAX_NAME_BYTES;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.Spelling;
import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Values;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.SinkContext;
import dev.outfall.formats.encode.ScalarText;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.encode.UnencodableException;
import dev.outfall.formats.encode.Utf8Check;
import dev.outfall.formats.partition.HiveFolders;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The columns whose values are kept in folders' names, and not in the files. */
record Partitioning(Selection selection) implements Serializable {
  /** Leaves room for the sink's own folder and a file's name within a path's 4,096 bytes. */
  private static final int MAX_PATH_BYTES = 2048;

  /** Other readers cannot get these back from a folder's name. */
  private static final Set<Kind> REFUSED =
      EnumSet.of(
          Kind.BINARY,
          Kind.YEAR_MONTH_INTERVAL,
          Kind.DAY_TIME_INTERVAL,
          Kind.ARRAY,
          Kind.MAP,
          Kind.STRUCT);

  /** Reads the option, and reports what is wrong with it. */
  static Partitioning of(SinkContext context) {
    StructType columns = context.columns();
    if (context.mode() == Mode.DEBEZIUM && context.options().isGiven(PARTITION_BY)) {
      context.refuse(
          PARTITION_BY,
          "change events cannot be partitioned: readers need them in one order",
          "remove partition_by");
      return new Partitioning(Selection.of(columns, List.of()));
    }
    List<String> known = List.of(columns.fieldNames());
    List<String> chosen = new ArrayList<>();
    for (String written : context.options().find(PARTITION_BY).orElse(List.of())) {
      Optional<String> name = known.stream().filter(written::equalsIgnoreCase).findFirst();
      if (name.isEmpty()) {
        context.refuse(
            PARTITION_BY,
            "cannot partition by '" + written + "': there is no such column",
            Spelling.hint(written, known));
      } else if (chosen.contains(name.get())) {
        context.refuse(PARTITION_BY, "cannot partition by '" + written + "' twice", null);
      } else {
        chosen.add(name.get());
        check(columns.apply(name.get()), context);
      }
    }
    if (chosen.size() == known.size()) {
      context.refuse(
          PARTITION_BY,
          "cannot partition by every column: the files would hold nothing",
          "leave at least one column out of partition_by");
    }
    return new Partitioning(Selection.of(columns, chosen));
  }

  private static void check(StructField column, SinkContext context) {
    String name = column.name();
    String rename = "give the column another name with AS";
    if (REFUSED.contains(Kind.of(column.dataType()))) {
      context.refuseColumn(
          name,
          "cannot partition by a column of type " + column.dataType().sql(),
          "partition by a string, number, boolean, date or timestamp that is computed from it");
    } else if (FileListing.isHidden(name)) {
      context.refuseColumn(
          name, "readers skip a partition folder whose name starts with '_' or '.'", rename);
    } else if (bytes(HiveFolders.name(name, null)) > MAX_NAME_BYTES) {
      context.refuseColumn(name, "the name is too long for a partition folder", rename);
    }
  }

  List<String> names() {
    return List.of(selection.columns().fieldNames());
  }

  /** Returns a row's folder, from the sink's own: empty, or ending in "/". */
  String folder(Values row) throws UnencodableException {
    new Utf8Check(selection).check(row);
    StringBuilder path = new StringBuilder();
    for (int index : selection.indexes()) {
      StructField column = selection.row().fields()[index];
      String value = row.isNull(index) ? null : ScalarText.of(column.dataType()).spell(row, index);
      if (value != null && (value.isEmpty() || value.equals(HiveFolders.NULL))) {
        throw new UnencodableException(
            column.name(),
            "holds '"
                + value
                + "', which a partition folder cannot tell from null; replace it in the query,"
                + " for example with nullif");
      }
      String name = HiveFolders.name(column.name(), value);
      path.append(name).append('/');
      if (bytes(name) > MAX_NAME_BYTES || bytes(path.toString()) > MAX_PATH_BYTES) {
        throw new UnencodableException(
            column.name(), "holds a value that is too long for a partition folder's name");
      }
    }
    return path.toString();
  }

  private static int bytes(String text) {
    return text.getBytes(UTF_8).length;
  }
}
