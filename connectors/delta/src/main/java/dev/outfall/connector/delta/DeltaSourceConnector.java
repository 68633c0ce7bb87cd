package dev.outfall.connector.delta;

import dev.outfall.api.connector.Location;
import dev.outfall.api.option.Option;
import dev.outfall.api.option.Options;
import dev.outfall.api.option.ValueType;
import dev.outfall.api.source.Source;
import dev.outfall.api.source.SourceConnector;
import dev.outfall.api.source.SourceContext;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The {@code delta} source. */
public final class DeltaSourceConnector implements SourceConnector {
  private static final Option<String> PATH =
      Option.of("path", ValueType.TEXT, "The table's folder. Required unless `table` is given.")
          .alias("location");
  private static final Option<String> START_AT =
      Option.of(
              "start_at",
              ValueType.TEXT,
              "Where a new flow starts: `earliest` for all that the table holds, `latest`, or the"
                  + " first commit to read, by its version or by a time such as"
                  + " `'2024-03-31T08:00:00Z'`.")
          .alias("startingVersion", "startingTimestamp", "scan.startup.mode")
          .orElse("earliest");
  private static final Option<Boolean> READ_CHANGE_FEED =
      Option.of(
              "read_change_feed",
              ValueType.BOOLEAN,
              "Reads every change, with the columns `_change_type`, `_commit_version` and"
                  + " `_commit_timestamp`. Otherwise only appended rows can be read.")
          .alias("readChangeFeed")
          .orElse("false");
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

  @Override
  public String name() {
    return "delta";
  }

  @Override
  public String summary() {
    return "Reads a Delta Lake table's new rows, or its change feed.";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(PATH, NamedTable.OPTION, START_AT, READ_CHANGE_FEED, MAX_FILES, MAX_BYTES);
  }

  @Override
  public Source create(SourceContext context) {
    Options options = context.options();
    Optional<Start> start = StartAt.parse(options.get(START_AT), context.zone());
    if (start.isEmpty()) {
      context.refuse(
          START_AT,
          "start_at names no place to start",
          "write earliest, latest, a version such as '12', or a time such as"
              + " '2024-03-31T08:00:00Z'");
    }
    Function<Location, DeltaSource> sources =
        root ->
            new DeltaSource(
                context,
                root,
                start.orElse(new Start.Snapshot()),
                options.get(READ_CHANGE_FEED),
                new LogFeed.Limits(options.get(MAX_FILES), options.get(MAX_BYTES)));
    Optional<NamedTable> table = NamedTable.of(context, PATH);
    if (table.isPresent() && options.isGiven(PATH)) {
      context.refuse(PATH, "it has both 'path' and 'table'", "remove one of them");
    }
    return table
        .<Source>map(named -> new NamedSource(named, options.get(READ_CHANGE_FEED), sources))
        .orElseGet(() -> sources.apply(context.locate(options.get(PATH))));
  }
}
