package dev.outfall.connector.file.sink;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import dev.outfall.api.sink.Mode;
import dev.outfall.engine.storage.LocalLocation;
import dev.outfall.testkit.AvroValues;
import dev.outfall.testkit.ReadOnlyFolder;
import dev.outfall.testkit.SinkFixture;
import dev.outfall.testkit.server.PythonReaders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Period;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;

/** A sink's folder, read with Jackson, univocity, pyarrow or Avro's own library. */
record Folder(Path root, String format) implements SinkFixture {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  @Override
  public Map<String, String> options() {
    return Map.of("connector", "file", "path", root.toString(), "format", format);
  }

  /** Returns what a recursive pattern matches, even in hidden folders. */
  List<Path> files() throws IOException {
    return endingIn("." + format).stream()
        .filter(file -> !file.endsWith("_manifest.json"))
        .toList();
  }

  List<Path> endingIn(String ending) throws IOException {
    if (!Files.exists(root)) {
      return List.of();
    }
    try (Stream<Path> all = Files.walk(root)) {
      return all.filter(path -> path.toString().endsWith(ending)).sorted().toList();
    }
  }

  @Override
  public List<Map<String, Object>> rows() throws IOException {
    if (format.equals("parquet")) {
      return PythonReaders.parquet(root).stream().map(Folder::withIntervals).toList();
    }
    List<Map<String, Object>> rows = new ArrayList<>();
    for (Path file : files()) {
      rows.addAll(
          switch (format) {
            case "json" -> json(file);
            case "avro" -> avro(file).stream().map(AvroValues::row).toList();
            default -> csv(file);
          });
    }
    return rows;
  }

  @Override
  public void tamper() throws IOException {
    for (Path file : files()) {
      if (format.equals("parquet")) {
        PythonReaders.run(
            """
            import pyarrow.compute as pc, pyarrow.parquet as pq
            table = pq.read_table(args[0])
            names = pc.replace_substring(table['name'], 'row 1', 'changed')
            pq.write_table(table.set_column(1, 'name', names), args[0])
            """,
            file.toString());
      } else if (format.equals("avro")) {
        tamperWithAvro(file);
      } else {
        Files.writeString(file, Files.readString(file).replace("row 1", "changed"));
      }
    }
  }

  @Override
  public void erase() throws IOException {
    LocalLocation.of(root).delete();
  }

  @Override
  public Optional<String> unacceptableText() {
    return Optional.of("CAST(X'FF' AS STRING)");
  }

  @Override
  public Set<Mode> refusedModes() {
    return format.equals("csv") ? Set.of(Mode.DEBEZIUM) : Set.of();
  }

  @Override
  public Set<String> refusedColumns() {
    return format.equals("avro") ? AvroValues.REFUSED_COLUMNS : Set.of();
  }

  @Override
  public Map<String, String> otherTarget() {
    return Map.of("path", root + "2");
  }

  @Override
  public AutoCloseable makeReadOnly() throws IOException {
    return new ReadOnlyFolder(root);
  }

  private static List<GenericRecord> avro(Path file) throws IOException {
    List<GenericRecord> records = new ArrayList<>();
    try (var reader = new DataFileReader<>(file.toFile(), AvroValues.reader(null))) {
      reader.forEach(records::add);
    }
    return records;
  }

  private static void tamperWithAvro(Path file) throws IOException {
    List<GenericRecord> records = avro(file);
    try (var writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>())) {
      writer.create(records.get(0).getSchema(), file.toFile());
      for (GenericRecord record : records) {
        record.put("name", record.get("name").toString().replace("row 1", "changed"));
        writer.append(record);
      }
    }
  }

  private static List<Map<String, Object>> json(Path file) throws IOException {
    List<Map<String, Object>> rows = new ArrayList<>();
    for (String line : Files.readAllLines(file)) {
      rows.add(JSON.readerForMapOf(Object.class).readValue(line));
    }
    return rows;
  }

  private static List<Map<String, Object>> csv(Path file) throws IOException {
    CsvParserSettings settings = new CsvParserSettings();
    settings.setEmptyValue("");
    settings.setNormalizeLineEndingsWithinQuotes(false);
    List<String[]> records = new CsvParser(settings).parseAll(Files.newBufferedReader(file));
    List<Map<String, Object>> rows = new ArrayList<>();
    for (String[] record : records.subList(1, records.size())) {
      Map<String, Object> row = new HashMap<>();
      for (int i = 0; i < record.length; i++) {
        row.put(records.get(0)[i], record[i]);
      }
      rows.add(row);
    }
    return rows;
  }

  /** Outside Spark, the suite's intervals are plain numbers. */
  private static Map<String, Object> withIntervals(Map<String, Object> row) {
    row.computeIfPresent("year_month", (name, n) -> Period.ofMonths(((Long) n).intValue()));
    row.computeIfPresent("day_time", (name, n) -> Duration.of((Long) n, ChronoUnit.MICROS));
    return row;
  }
}
