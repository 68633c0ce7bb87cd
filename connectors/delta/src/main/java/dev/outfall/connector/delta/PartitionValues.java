package dev.outfall.connector.delta;

import dev.outfall.api.row.Kind;
import dev.outfall.api.row.Values;
import dev.outfall.formats.encode.ScalarText;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.encode.UnencodableException;
import dev.outfall.formats.partition.HiveFolders;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Spells a row's partition values as the log wants them. */
final class PartitionValues {
  private static final int MAX_FOLDER_NAME = 120;
  private static final Pattern NOT_PORTABLE = Pattern.compile("[^\\p{Print}]");

  private final StructField[] columns;
  private final String[] physicalNames;
  private final int[] indexes;
  private final Kind[] kinds;
  private final ScalarText[] spellings;

  /** Takes the partition columns, among the table's. */
  PartitionValues(TableDefinition table, Selection partition) {
    columns = partition.columns().fields();
    physicalNames = ColumnMapping.physical(table, partition.columns()).fieldNames();
    indexes = partition.indexes();
    kinds = Arrays.stream(columns).map(column -> Kind.of(column.dataType())).toArray(Kind[]::new);
    spellings =
        Arrays.stream(columns)
            .map(column -> ScalarText.of(column.dataType()))
            .toArray(ScalarText[]::new);
  }

  /** Bytes are left out because readers do not agree on their spelling. */
  static boolean canHold(DataType type) {
    return Kind.find(type).filter(kind -> !kind.isNested() && kind != Kind.BINARY).isPresent();
  }

  /** Returns the values by physical name, in the order of the partition columns. */
  Map<String, @Nullable String> of(Values row) throws UnencodableException {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (int i = 0; i < indexes.length; i++) {
      values.put(physicalNames[i], row.isNull(indexes[i]) ? null : spell(i, row));
    }
    return values;
  }

  private String spell(int column, Values row) throws UnencodableException {
    String text = spellings[column].spell(row, indexes[column]);
    if (text.isEmpty()) {
      throw new UnencodableException(
          columns[column].name(),
          "is an empty string, which Delta reads back as null in a partition column; use nullif or"
              + " another value");
    }
    Kind kind = kinds[column];
    boolean isTime = kind == Kind.DATE || kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMP_NTZ;
    if (isTime && !hasCommonYear(text)) {
      throw new UnencodableException(
          columns[column].name(),
          "is outside the years 1 to 9999, which a partition value must be in");
    }
    return kind == Kind.TIMESTAMP_NTZ ? text.replace('T', ' ') : text;
  }

  /** Tells whether an ISO 8601 date is in the years 1 to 9999, which every reader parses. */
  static boolean hasCommonYear(String date) {
    return Character.isDigit(date.charAt(0)) && !date.startsWith("0000");
  }

  /**
   * Returns the folders for a partition's files, each ending in "/". Readers take the values from
   * the log, so a name can be cut short and kept to ASCII.
   */
  static String folders(Map<String, @Nullable String> values) {
    StringBuilder path = new StringBuilder();
    values.forEach(
        (column, value) -> {
          String name = NOT_PORTABLE.matcher(HiveFolders.name(column, value)).replaceAll("_");
          path.append(name, 0, Math.min(name.length(), MAX_FOLDER_NAME)).append('/');
        });
    return path.toString();
  }
}
