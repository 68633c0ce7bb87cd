package dev.outfall.connector.file.source;

import dev.outfall.api.option.Option;
import dev.outfall.api.option.Options;
import dev.outfall.api.option.ValueType;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.source.SnapshotSource;
import dev.outfall.api.source.Source;
import dev.outfall.api.source.SourceConnector;
import dev.outfall.api.source.SourceContext;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.DebeziumOptions;
import dev.outfall.formats.decode.FormatOptions;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Declares the {@code file} source. */
public final class FileSourceConnector implements SourceConnector {
  private enum FileFormat {
    CSV,
    JSON,
    PARQUET,
    AVRO,
    TEXT
  }

  private enum ReadMode {
    STREAM,
    SNAPSHOT
  }

  private enum OnChange {
    FAIL,
    IGNORE
  }

  private static final Pattern ENDING = Pattern.compile("\\.(\\w+?)(\\.gz)?$");
  private static final Map<String, FileFormat> BY_ENDING =
      Map.of(
          "csv", FileFormat.CSV,
          "json", FileFormat.JSON,
          "jsonl", FileFormat.JSON,
          "ndjson", FileFormat.JSON,
          "parquet", FileFormat.PARQUET,
          "avro", FileFormat.AVRO,
          "txt", FileFormat.TEXT);

  private static final Option<String> PATH =
      Option.of(
              "path",
              ValueType.TEXT,
              "A folder, read with all folders below it; one file; or a glob such as"
                  + " `'incoming/*.csv'`.")
          .alias("location")
          .required();
  private static final Option<FileFormat> FORMAT =
      Option.of(
          "format",
          ValueType.oneOf(List.of(FileFormat.values())).alias("jsonl", FileFormat.JSON),
          "How the files are written. Required unless `path` ends in `.csv`, `.json`, `.jsonl`,"
              + " `.ndjson`, `.parquet`, `.avro` or `.txt`, with or without `.gz`. Change events"
              + " are `json`.");
  private static final Option<ReadMode> MODE =
      Option.of(
              "mode",
              ValueType.oneOf(List.of(ReadMode.values())),
              "Whether each file is read once, or all files together are a table that is read whole"
                  + " whenever it has changed.")
          .orElse("stream");
  private static final Option<Long> MAX_FILES =
      Option.of("max_files_per_batch", ValueType.wholeNumberFrom(1), "The most files in a batch.")
          .alias("maxFilesPerTrigger")
          .orElse("1000");
  private static final Option<Long> MAX_BYTES =
      Option.of(
              "max_bytes_per_batch",
              ValueType.SIZE,
              "The most bytes of files in a batch. A larger file is a batch by itself.")
          .alias("maxBytesPerTrigger")
          .orElse("256 MB");
  private static final Option<Duration> POLL_INTERVAL =
      Option.of(
              "poll_interval",
              ValueType.DURATION,
              "How long a continuous run waits between two listings. A file is read once it has"
                  + " stayed the same for that long.")
          .orElse("500 ms");
  private static final Option<OnChange> ON_CHANGED_FILE =
      Option.of(
              "on_changed_file",
              ValueType.oneOf(List.of(OnChange.values())),
              "What to do when a file changes after it was read: stop, or warn and leave the change"
                  + " unread.")
          .orElse("fail");

  private static final List<Option<?>> OF_STREAMS =
      List.of(MAX_FILES, MAX_BYTES, POLL_INTERVAL, ON_CHANGED_FILE);

  @Override
  public String name() {
    return "file";
  }

  @Override
  public String summary() {
    return "Reads each CSV, JSON, Parquet, Avro or text file in a folder once.";
  }

  @Override
  public List<Option<?>> options() {
    return Stream.<List<Option<?>>>of(
            List.of(PATH, FORMAT, MODE, SnapshotSource.REFRESH),
            OF_STREAMS,
            FormatOptions.ALL,
            DebeziumOptions.ALL)
        .flatMap(List::stream)
        .toList();
  }

  @Override
  public Set<Mode> modes() {
    return Set.of(Mode.APPEND, Mode.DEBEZIUM);
  }

  @Override
  public Source create(SourceContext context) {
    Options options = context.options();
    FileTree tree = FileTree.of(options.get(PATH), context::locate);
    FileSource files =
        new FileSource(
            tree,
            context.mode() == Mode.DEBEZIUM ? changeEvents(context, tree) : decoding(context, tree),
            context.declaredColumns().isPresent() ? Columns.Basis.DECLARED : Columns.Basis.INFERRED,
            new FileFeed.Policy(
                options.get(MAX_FILES),
                options.get(MAX_BYTES),
                options.get(POLL_INTERVAL),
                options.get(ON_CHANGED_FILE) == OnChange.IGNORE));
    if (options.get(MODE) == ReadMode.STREAM) {
      refuseGiven(context, List.of(SnapshotSource.REFRESH), "snapshot");
      return files;
    }
    refuseGiven(context, OF_STREAMS, "stream");
    if (context.mode() == Mode.DEBEZIUM) {
      context.refuse(
          MODE,
          "change events are a stream, and no snapshot",
          "remove mode; primary_key makes a table of them");
    }
    List<?> reading =
        Stream.concat(Stream.<Option<?>>of(FORMAT), FormatOptions.ALL.stream())
            .map(options::find)
            .toList();
    return new FileSnapshot(
        files, reading + " " + context.zone(), options.get(SnapshotSource.REFRESH));
  }

  private static void refuseGiven(
      SourceContext context, List<Option<?>> options, String theirMode) {
    for (Option<?> option : options) {
      if (context.options().isGiven(option)) {
        context.refuse(
            option,
            "'" + option + "' applies only to mode '" + theirMode + "'",
            "remove it, or set mode = '" + theirMode + "'");
      }
    }
  }

  private static FileDecoding changeEvents(SourceContext context, FileTree tree) {
    if (context.options().find(FORMAT).orElse(FileFormat.JSON) != FileFormat.JSON) {
      context.refuse(FORMAT, "change events are read only from JSON", "leave the format out");
    }
    return new ChangeEventFiles(tree, DebeziumOptions.json(context));
  }

  private static FileDecoding decoding(SourceContext context, FileTree tree) {
    DebeziumOptions.refuseAll(context);
    Matcher ending = ENDING.matcher(context.options().get(PATH).toLowerCase(Locale.ROOT));
    Optional<FileFormat> format =
        context
            .options()
            .find(FORMAT)
            .or(() -> Optional.ofNullable(ending.find() ? BY_ENDING.get(ending.group(1)) : null));
    if (format.isEmpty()) {
      context.refuse(
          FORMAT,
          "the option 'format' is needed, since the path's ending names none",
          "add format = 'csv', 'json', 'parquet', 'avro' or 'text'");
    }
    return switch (format.orElse(FileFormat.CSV)) {
      case CSV -> new TextFiles(tree, FormatOptions.csv(context));
      case JSON -> new TextFiles(tree, FormatOptions.json(context));
      case TEXT -> new TextFiles(tree, FormatOptions.text(context));
      case AVRO -> {
        FormatOptions.refuseOthers(context, "avro", List.of());
        yield new AvroFiles(tree, context.zone());
      }
      case PARQUET -> {
        FormatOptions.refuseOthers(context, "parquet", List.of());
        yield new ParquetFiles(tree, context);
      }
    };
  }
}
