package dev.outfall.connector.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.api.row.Kind;
import java.io.IOException;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;

/**
 * What the log says about some columns' values in a file. It is used to rule files out, so it says
 * nothing where writers differ, as they do in rounding decimals.
 */
final class FileBounds {
  private sealed interface Bound {
    boolean excludes(Bound other);
  }

  private record Numbers(long least, long greatest) implements Bound {
    @Override
    public boolean excludes(Bound other) {
      return other instanceof Numbers range && (greatest < range.least || range.greatest < least);
    }
  }

  private record Texts(String least, String greatest) implements Bound {
    @Override
    public boolean excludes(Bound other) {
      return other instanceof Texts range
          && (isBelow(greatest, range.least) || isBelow(range.greatest, least));
    }

    /** A writer may have cut the greatest text short. */
    private static boolean isBelow(String greatest, String least) {
      return !least.startsWith(greatest)
          && Arrays.compareUnsigned(greatest.getBytes(UTF_8), least.getBytes(UTF_8)) < 0;
    }
  }

  private static final ObjectMapper JSON = new ObjectMapper();

  private final Map<String, Bound> bounds = new HashMap<>();
  private final Set<String> withoutNulls = new HashSet<>();
  private final long rows;

  /** Reads the bounds of all of a table's columns. */
  FileBounds(TableDefinition table, DataFile file) throws IOException {
    JsonNode stats = JSON.readTree(Objects.requireNonNullElse(file.stats(), "{}"));
    rows = stats.path("numRecords").asLong();
    StructField[] physical = ColumnMapping.physical(table, table.schema()).fields();
    for (int i = 0; i < physical.length; i++) {
      String name = physical[i].name();
      JsonNode least = stats.path("minValues").path(name);
      JsonNode greatest = stats.path("maxValues").path(name);
      boolean noNulls = stats.path("nullCount").path(name).asLong(-1) == 0;
      if (table.isPartitionColumn(table.schema().apply(i).name())) {
        least = JSON.valueToTree(file.partitionValue(name));
        greatest = least;
        noNulls = true;
      }
      if (isValue(least) && isValue(greatest)) {
        bound(physical[i].dataType(), least.asText(), greatest.asText())
            .ifPresent(bound -> bounds.put(name, bound));
      }
      if (noNulls) {
        withoutNulls.add(name);
      }
    }
  }

  private static boolean isValue(JsonNode node) {
    return node.isTextual() || node.isIntegralNumber();
  }

  private static Optional<Bound> bound(DataType type, String least, String greatest) {
    try {
      return Optional.ofNullable(
          switch (Kind.of(type)) {
            case BYTE, SHORT, INT, LONG ->
                new Numbers(Long.parseLong(least), Long.parseLong(greatest));
            case DATE ->
                new Numbers(
                    LocalDate.parse(least).toEpochDay(), LocalDate.parse(greatest).toEpochDay());
            // Other writers round the greatest time down.
            case TIMESTAMP -> new Numbers(seconds(least), seconds(greatest) + 1);
            case STRING -> new Texts(least, greatest);
            default -> null;
          });
    } catch (NumberFormatException | DateTimeParseException e) {
      return Optional.empty();
    }
  }

  private static long seconds(String time) {
    return OffsetDateTime.parse(time).toEpochSecond();
  }

  /** Returns the number of rows, which a file that this connector wrote always states. */
  long rows() {
    return rows;
  }

  /** Tells whether a row of this file can equal one of another in all the columns. */
  boolean mayMeet(FileBounds other) {
    for (Map.Entry<String, Bound> column : bounds.entrySet()) {
      String name = column.getKey();
      Bound theirs = other.bounds.get(name);
      if (theirs != null
          && column.getValue().excludes(theirs)
          && (withoutNulls.contains(name) || other.withoutNulls.contains(name))) {
        return false;
      }
    }
    return true;
  }
}
