package dev.outfall.cli;

import dev.outfall.api.Place;
import dev.outfall.api.RefusedException;
import dev.outfall.api.model.Pipeline;
import dev.outfall.api.model.Setting;
import dev.outfall.api.model.SinkDefinition;
import dev.outfall.api.model.SourceDefinition;
import dev.outfall.api.model.Text;
import dev.outfall.api.option.Option;
import dev.outfall.engine.plan.CommonOptions;
import dev.outfall.engine.plan.Connectors;
import dev.outfall.engine.spark.Queries;
import dev.outfall.formats.decode.DebeziumOptions;
import dev.outfall.formats.decode.FormatOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Puts files in the place of a pipeline's sources and memory in that of its sinks. What says where
 * they are is left out, and so is every secret.
 */
record StandIns(Pipeline pipeline, Connectors connectors) {
  private static final Pattern ENDING =
      Pattern.compile("(?i)\\.(csv|json|jsonl|ndjson|parquet|avro|txt)(\\.gz)?$");
  private static final String PASSED_ON = "option.";
  private static final Set<String> OF_SOURCES = Set.of("type", "primary_key", "on_error");
  private static final Set<String> OF_SINKS =
      Set.of("type", "primary_key", "output_mode", "snapshot", "force_append_only", "on_error");

  /** Returns the pipeline with these sources, and sinks in memory. */
  Pipeline with(List<SourceDefinition> sources) {
    return new Pipeline(
        pipeline.folder(),
        settings(),
        sources,
        pipeline.views(),
        pipeline.tables(),
        pipeline.sinks().stream().map(this::sink).toList(),
        pipeline.flows(),
        pipeline.unreadable(),
        pipeline.problems());
  }

  /** Returns a pipeline of one source, which is read with this one's settings. */
  Pipeline withOnly(SourceDefinition source) {
    return new Pipeline(
        pipeline.folder(),
        settings(),
        List.of(source),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of());
  }

  private List<Setting> settings() {
    return pipeline.settings().stream()
        .filter(setting -> Queries.isRuntimeSetting(setting.name().value()))
        .toList();
  }

  /** Returns a source that reads a folder, which gets some or all of these files. */
  SourceDefinition source(SourceDefinition source, List<Path> files, Path folder) {
    Place place = source.name().place();
    String format = format(files);
    boolean isSparks =
        value(source.options(), "connector").filter("spark"::equalsIgnoreCase).isPresent();
    List<Setting> options =
        new ArrayList<>(
            List.of(
                setting("connector", "file", place),
                setting("format", format, place),
                setting("path", folder.toAbsolutePath().toString().replace("${", "$${"), place),
                isSnapshot(source)
                    ? setting("mode", "snapshot", place)
                    : setting("max_files_per_batch", "1", place)));
    options.addAll(
        kept(
            source.options(),
            Stream.<Option<?>>concat(
                    CommonOptions.OF_SOURCES.stream()
                        .filter(option -> OF_SOURCES.contains(option.name())),
                    DebeziumOptions.ALL.stream())
                .toList()));
    if (mayBeOwn(format, source)) {
      options.addAll(
          kept(isSparks ? passedOn(source, format) : source.options(), FormatOptions.ALL));
    }
    return new SourceDefinition(source.name(), source.columns(), source.watermark(), options);
  }

  /** A variable may stand for any format, and an option that then does not apply is refused. */
  private static boolean mayBeOwn(String format, SourceDefinition source) {
    String own =
        value(source.options(), "format")
            .or(
                () ->
                    value(source.options(), "path")
                        .or(() -> value(source.options(), "location"))
                        .map(path -> format(path).orElse(path.contains("${") ? path : "json")))
            .orElse("json");
    return own.equalsIgnoreCase(format) || own.contains("${");
  }

  /** Returns what a {@code spark} source passes on, whose CSV has no header unless told so. */
  private static List<Setting> passedOn(SourceDefinition source, String format) {
    List<Setting> options =
        source.options().stream()
            .filter(option -> option.name().key().startsWith(PASSED_ON))
            .map(
                option ->
                    new Setting(
                        new Text(
                            option.name().value().substring(PASSED_ON.length()),
                            option.name().place()),
                        option.value()))
            .collect(Collectors.toCollection(ArrayList::new));
    if (format.equals("csv") && value(options, "header").isEmpty()) {
      options.add(setting("header", "false", source.name().place()));
    }
    return options;
  }

  boolean isSnapshot(SourceDefinition source) {
    return value(source.options(), "mode")
        .or(
            () ->
                connectors.sources().stream()
                    .filter(
                        connector ->
                            value(source.options(), "connector")
                                .filter(connector.name()::equalsIgnoreCase)
                                .isPresent())
                    .flatMap(connector -> connector.options().stream())
                    .filter(option -> option.name().equals("mode"))
                    .findFirst()
                    .flatMap(Option::defaultText))
        .filter("snapshot"::equalsIgnoreCase)
        .isPresent();
  }

  private SinkDefinition sink(SinkDefinition sink) {
    Place place = sink.name().place();
    List<Setting> options =
        new ArrayList<>(
            kept(
                sink.options(),
                CommonOptions.OF_SINKS.stream()
                    .filter(option -> OF_SINKS.contains(option.name()))
                    .toList()));
    if (value(options, "type").isEmpty()
        && value(sink.options(), "connector").filter("memory"::equalsIgnoreCase).isEmpty()) {
      options.add(setting("type", "append", place));
    }
    // The key of an append only chooses a broker's partition.
    if (value(options, "type").filter(type -> type.matches("(?i)append.*|plain")).isPresent()) {
      options.removeIf(option -> option.name().key().equals("primary_key"));
    }
    options.addAll(
        List.of(
            setting("connector", "memory", place),
            setting("max_rows", String.valueOf(Integer.MAX_VALUE), place)));
    return new SinkDefinition(sink.name(), sink.expectations(), options);
  }

  private static String format(List<Path> files) {
    List<String> formats =
        files.stream()
            .map(
                file ->
                    format(TestCase.name(file))
                        .orElseThrow(
                            () ->
                                new RefusedException(
                                    "the format of " + file + " is not known",
                                    "end its name in .csv, .jsonl, .json, .parquet, .avro or"
                                        + " .txt")))
            .distinct()
            .toList();
    if (formats.size() > 1) {
      throw new RefusedException(
          files.get(0).getParent() + " holds both " + formats.get(0) + " and " + formats.get(1),
          "give a source all its files in one format");
    }
    return formats.isEmpty() ? "json" : formats.get(0);
  }

  private static Optional<String> format(String path) {
    return ENDING
        .matcher(path)
        .results()
        .findFirst()
        .map(
            ending ->
                ending
                    .group(1)
                    .toLowerCase(Locale.ROOT)
                    .replaceFirst(".*json.*", "json")
                    .replace("txt", "text"));
  }

  private static List<Setting> kept(List<Setting> written, List<Option<?>> options) {
    return written.stream()
        .filter(
            setting ->
                options.stream()
                    .anyMatch(option -> option.match(setting.name().value()).isPresent()))
        .toList();
  }

  private static Optional<String> value(List<Setting> options, String name) {
    return options.stream()
        .filter(option -> option.name().key().equals(name))
        .map(option -> option.value().value())
        .findFirst();
  }

  private static Setting setting(String name, String value, Place place) {
    return new Setting(new Text(name, place), new Text(value, place));
  }
}
