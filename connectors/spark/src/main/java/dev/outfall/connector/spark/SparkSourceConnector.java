package dev.outfall.connector.spark;

import dev.outfall.api.option.Option;
import dev.outfall.api.option.ValueType;
import dev.outfall.api.source.SnapshotSource;
import dev.outfall.api.source.Source;
import dev.outfall.api.source.SourceConnector;
import dev.outfall.api.source.SourceContext;
import java.util.List;

/** Declares the {@code spark} source. */
public final class SparkSourceConnector implements SourceConnector {
  private enum ReadMode {
    STREAM,
    SNAPSHOT
  }

  private static final Option<ReadMode> MODE =
      Option.of(
              "mode",
              ValueType.oneOf(List.of(ReadMode.values())),
              "Whether it is read with `readStream()`, or whole with `read()`.")
          .orElse("stream");
  private static final Option<Boolean> COMMIT_OFFSETS =
      Option.of(
              "commit_offsets",
              ValueType.BOOLEAN,
              "Whether the data source is told how far it was read, upon which it may discard those"
                  + " rows. Every reader tells it so: each flow, and also `sql` and `drill`.")
          .orElse("false");

  @Override
  public String name() {
    return "spark";
  }

  @Override
  public String summary() {
    return "Reads any Spark data source on the class path.";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(
        DataSourceAddress.FORMAT,
        DataSourceAddress.PATH,
        DataSourceAddress.TABLE,
        MODE,
        COMMIT_OFFSETS,
        SnapshotSource.REFRESH,
        DataSourceAddress.OPTIONS);
  }

  @Override
  public Source create(SourceContext context) {
    boolean isStream = context.options().get(MODE) == ReadMode.STREAM;
    Loader loader =
        new Loader(
            context.spark(), DataSourceAddress.of(context), context.declaredColumns(), isStream);
    if (isStream && context.options().isGiven(SnapshotSource.REFRESH)) {
      context.refuse(
          SnapshotSource.REFRESH,
          "'refresh' applies only to mode 'snapshot'",
          "remove it, or set mode = 'snapshot'");
    }
    if (loader.address().options().entrySet().stream()
        .anyMatch(
            option ->
                option.getKey().equalsIgnoreCase("cleanSource")
                    && !option.getValue().equalsIgnoreCase("off"))) {
      context.refuse(
          DataSourceAddress.OPTIONS,
          "with cleanSource, one reader would remove files that another has yet to deliver",
          "remove it, and clear files away once they are delivered");
    }
    return isStream
        ? new SparkStream(loader, context.options().get(COMMIT_OFFSETS))
        : new SparkSnapshot(loader, context.options().get(SnapshotSource.REFRESH));
  }
}
