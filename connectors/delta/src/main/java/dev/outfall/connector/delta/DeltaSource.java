package dev.outfall.connector.delta;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.KeptRecord;
import dev.outfall.api.source.KeptRow;
import dev.outfall.api.source.Rereading;
import dev.outfall.api.source.SourceContext;
import dev.outfall.formats.decode.Columns;
import java.io.IOException;
import org.apache.spark.sql.types.StructType;

/** A table that others write. */
record DeltaSource(
    SourceContext context, Location root, Start start, boolean changeFeed, LogFeed.Limits limits)
    implements Rereading {
  private static final String REMEDY =
      "restore the table, or run with --full-refresh to read it anew";

  @Override
  public String identity() {
    return (changeFeed ? "change feed of " : "") + root.label();
  }

  @Override
  public StructType inferColumns() throws IOException {
    TableHistory.Head head =
        history()
            .latest()
            .orElseThrow(
                () ->
                    new RefusedException(
                        missing(),
                        "check the path; or declare the columns, to wait for the table"));
    if (changeFeed) {
      FeedRows.requireChangeFeed(root, head.definition(), head.version());
    }
    return FeedRows.columnsOf(head.definition(), changeFeed);
  }

  @Override
  public boolean covers(Location location) {
    return location
        .uri()
        .getPath()
        .replaceFirst("/$", "")
        .equals(root.uri().getPath().replaceFirst("/$", ""));
  }

  @Override
  public Feed open(FeedContext feed) throws IOException {
    TableHistory history = history();
    if (history.latest().isEmpty()) {
      feed.warn(missing() + " yet");
    }
    Columns.Basis basis =
        context.declaredColumns().isPresent() ? Columns.Basis.DECLARED : Columns.Basis.INFERRED;
    return new LogFeed(
        new FeedRows(history, feed, basis, changeFeed),
        start,
        limits,
        "read its changes with read_change_feed = true, or run with --full-refresh to read it"
            + " anew");
  }

  @Override
  public Rereaders rereaders(StructType columns) {
    return warnings -> KeptRecord.rereader((kept, row) -> KeptRow.reread(kept, columns, row));
  }

  private TableHistory history() {
    return new TableHistory(root, context::spark, REMEDY);
  }

  private String missing() {
    return "there is no Delta table in " + root.label();
  }
}
