package dev.outfall.cli;

import dev.outfall.api.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * The files of one test.
 *
 * @param given by the source's name in lower case
 * @param expected by the name of a table, view or sink
 */
record TestCase(String name, Map<String, List<Path>> given, Map<String, Path> expected) {
  private static final String ENDING = ".jsonl";
  private static final Pattern NUMBER = Pattern.compile("\\d+");

  /** Returns the test in a folder, or else those in its folders. */
  static List<TestCase> allIn(Path folder) throws IOException {
    List<TestCase> cases = new ArrayList<>();
    for (Path candidate : isCase(folder) ? List.of(folder) : list(folder)) {
      if (isCase(candidate)) {
        cases.add(read(candidate));
      }
    }
    if (cases.isEmpty()) {
      throw new RefusedException(
          "there is no test in '" + folder + "'",
          "a test is a folder with given/SOURCE/1.csv and expect/NAME.jsonl");
    }
    return cases;
  }

  /**
   * Returns the batches' names in their order. Files of different sources that have one name come
   * in the same batch.
   */
  List<String> batches() {
    return given.values().stream()
        .flatMap(List::stream)
        .map(TestCase::batch)
        .distinct()
        .sorted(
            Comparator.comparing(
                batch ->
                    NUMBER
                        .matcher(batch)
                        .replaceAll(number -> StringUtils.leftPad(number.group(), 20, '0'))))
        .toList();
  }

  static String batch(Path file) {
    return name(file).replaceFirst("(?i)\\.\\w+?(\\.gz)?$", "");
  }

  static String name(Path file) {
    return String.valueOf(file.toAbsolutePath().normalize().getFileName());
  }

  private static boolean isCase(Path folder) {
    return Files.isDirectory(folder.resolve("given"))
        || Files.isDirectory(folder.resolve("expect"));
  }

  private static TestCase read(Path folder) throws IOException {
    Map<String, List<Path>> given = new TreeMap<>();
    for (Path source : list(folder.resolve("given"))) {
      if (!Files.isDirectory(source)) {
        throw new RefusedException(
            source + " belongs to no source",
            "move it into a folder that is named after its source");
      }
      given.put(name(source).toLowerCase(Locale.ROOT), list(source));
    }
    Map<String, Path> expected = new TreeMap<>();
    for (Path file : list(folder.resolve("expect"))) {
      if (!name(file).toLowerCase(Locale.ROOT).endsWith(ENDING)) {
        throw new RefusedException(
            file + " would not be compared",
            "write one JSON object a line, in a file named NAME.jsonl");
      }
      expected.put(name(file).substring(0, name(file).length() - ENDING.length()), file);
    }
    if (expected.isEmpty()) {
      throw new RefusedException(
          "the test '" + folder + "' expects nothing",
          "add expect/NAME.jsonl for a table, view or sink; an empty file expects no rows");
    }
    return new TestCase(name(folder), given, expected);
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
      return entries.filter(entry -> !name(entry).startsWith(".")).sorted().toList();
    }
  }
}
