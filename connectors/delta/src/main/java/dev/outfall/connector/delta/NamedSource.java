package dev.outfall.connector.delta;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.Rereading;
import java.io.IOException;
import java.util.function.Function;
import org.apache.spark.sql.types.StructType;

/** The source of a table whose folder is known only once its catalog has been asked. */
record NamedSource(NamedTable table, boolean changeFeed, Function<Location, DeltaSource> sources)
    implements Rereading {
  @Override
  public String identity() {
    return (changeFeed ? "change feed of " : "") + table.label();
  }

  @Override
  public boolean reads(String target) {
    return target.equals(table.label());
  }

  @Override
  public StructType inferColumns() throws IOException {
    return find().inferColumns();
  }

  @Override
  public Feed open(FeedContext context) throws IOException {
    return find().open(context);
  }

  @Override
  public Rereaders rereaders(StructType columns) {
    return find().rereaders(columns);
  }

  private DeltaSource find() {
    return sources.apply(
        table
            .find()
            .orElseThrow(
                () ->
                    new RefusedException(
                        "there is no " + table.label(), "create it, or check its name")));
  }
}
