package dev.outfall.connector.file.sink;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** What a version holds, for its readers. This is a stored format. */
record VersionManifest(
    int formatVersion,
    long version,
    String createdAt,
    String format,
    long rows,
    List<Field> columns,
    List<String> partitionBy,
    List<Part> files) {
  static final String NAME = "_manifest.json";

  private static final int FORMAT_VERSION = 1;
  private static final ObjectMapper JSON =
      new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

  /** A column, with its type in SQL. */
  record Field(String name, String type) {}

  /** A data file, with its path from the version's folder. */
  record Part(String path, long rows, long bytes) {}

  static VersionManifest of(long version, Layout layout, List<Part> files) {
    return new VersionManifest(
        FORMAT_VERSION,
        version,
        Instant.now().toString(),
        layout.format().name(),
        files.stream().mapToLong(Part::rows).sum(),
        Arrays.stream(layout.stored().row().fields())
            .map(column -> new Field(column.name(), column.dataType().sql()))
            .toList(),
        layout.partitioning().names(),
        files);
  }

  static Optional<VersionManifest> find(Location folder) throws IOException {
    Location file = folder.resolve(NAME);
    try {
      JsonNode stored = JSON.readTree(file.readAll());
      if (stored.required("format_version").asInt() > FORMAT_VERSION) {
        throw new RefusedException(
            file.label() + " was written by a newer version of Outfall", "upgrade Outfall");
      }
      stored.required("files");
      return Optional.of(JSON.treeToValue(stored, VersionManifest.class));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (JacksonException | IllegalArgumentException e) {
      throw new RefusedException(
          file.label() + " is damaged", "restore it, or remove " + folder.label(), e);
    }
  }

  void write(Location folder) throws IOException {
    try (OutputStream out = folder.resolve(NAME).create()) {
      JSON.writerWithDefaultPrettyPrinter().writeValue(out, this);
    }
  }
}
