package dev.outfall.connector.delta;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file that a task wrote and the log is to name.
 *
 * @param uri from the table's folder
 * @param partitionValues by physical column name
 * @param statistics as JSON
 */
record DataFile(
    String uri, Map<String, @Nullable String> partitionValues, long size, String statistics) {
  private static final ObjectMapper JSON = new ObjectMapper();

  static String describe(List<DataFile> files) throws IOException {
    return JSON.writeValueAsString(files);
  }

  static List<DataFile> parse(String description) throws IOException {
    return List.of(JSON.readValue(description, DataFile[].class));
  }
}
