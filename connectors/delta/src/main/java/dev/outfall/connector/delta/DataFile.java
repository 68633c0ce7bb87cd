package dev.outfall.connector.delta;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file that the log names or is to name, with the fields of the log's actions.
 *
 * @param path a URI, nearly always from the table's folder
 * @param partitionValues by physical column name
 * @param size 0 where a {@code remove} action leaves it out
 * @param modificationTime orders a version's files, as Delta's own streaming reader does
 * @param stats as JSON
 */
@JsonIgnoreProperties(ignoreUnknown = true)
record DataFile(
    String path,
    Map<String, @Nullable String> partitionValues,
    long size,
    long modificationTime,
    @Nullable String stats,
    @Nullable DeletionVector deletionVector,
    @Nullable Long baseRowId,
    @Nullable Long defaultRowCommitVersion)
    implements Serializable {
  static final Comparator<DataFile> OLDEST_FIRST =
      Comparator.comparingLong(DataFile::modificationTime).thenComparing(DataFile::path);

  private static final ObjectMapper JSON = new ObjectMapper();

  DataFile {
    partitionValues = Objects.requireNonNullElse(partitionValues, Map.of());
  }

  static DataFile written(
      String path, Map<String, @Nullable String> partitionValues, long size, String stats) {
    return new DataFile(path, partitionValues, size, 0, stats, null, null, null);
  }

  static String describe(List<DataFile> files) throws IOException {
    return JSON.writeValueAsString(files);
  }

  /** Reads what {@link #describe} gave for each shard. */
  static List<DataFile> parse(List<String> descriptions) throws IOException {
    List<DataFile> files = new ArrayList<>();
    for (String description : descriptions) {
      files.addAll(List.of(JSON.readValue(description, DataFile[].class)));
    }
    return files;
  }

  static DataFile of(JsonNode action) throws IOException {
    return JSON.treeToValue(action, DataFile.class);
  }

  static long bytes(List<DataFile> files) {
    return files.stream().mapToLong(DataFile::size).sum();
  }

  /** Deletes files that no commit names. */
  static void delete(Location root, List<DataFile> files) throws IOException {
    for (DataFile file : files) {
      root.resolve(file.decodedPath()).delete();
    }
  }

  DataFile modifiedAt(long time) {
    return new DataFile(
        path,
        partitionValues,
        size,
        time,
        stats,
        deletionVector,
        baseRowId,
        defaultRowCommitVersion);
  }

  String decodedPath() {
    return URI.create(path).getPath();
  }

  /** Tells whether the file lies in the table's folder. A shallow clone's files do not. */
  boolean liesInTable() {
    return !URI.create(path).isAbsolute() && !path.startsWith("/");
  }

  URI uri(Location root) {
    return liesInTable() ? root.resolve(decodedPath()).uri() : root.uri().resolve(path);
  }

  /** Returns a partition value as the log spells it. The empty string is null there. */
  @Nullable String partitionValue(String physicalName) {
    String value = partitionValues.get(physicalName);
    return value == null || value.isEmpty() ? null : value;
  }
}
