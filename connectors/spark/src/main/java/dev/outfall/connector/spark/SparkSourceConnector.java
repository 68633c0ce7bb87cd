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
    return isStream
        ? new SparkStream(loader)
        : new SparkSnapshot(loader, context.options().get(SnapshotSource.REFRESH));
  }
}
