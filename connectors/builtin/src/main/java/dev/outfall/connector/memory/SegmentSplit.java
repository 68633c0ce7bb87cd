package dev.outfall.connector.memory;

import dev.outfall.api.OutageException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.source.Split;
import dev.outfall.api.source.SplitReader;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.Format;
import dev.outfall.formats.decode.Input;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one segment. A running pipeline may delete its file before a task gets to it, so the
 * split carries a copy where there is room.
 */
final class SegmentSplit implements Split {
  private static final long MAX_COPIED_BYTES = 64L << 20;

  private final Location folder;
  private final Segment segment;
  private final StructType columns;
  private final long size;
  private final byte @Nullable [] copy;

  private SegmentSplit(Location folder, Segment segment, StructType columns, long room)
      throws IOException {
    this.folder = folder;
    this.segment = segment;
    this.columns = columns;
    Location file = folder.resolve(segment.file());
    size = file.stat().orElseThrow(() -> new NoSuchFileException(file.label())).size();
    try (InputStream in = size <= room ? segment.open(folder) : null) {
      copy = in == null ? null : in.readAllBytes();
    }
  }

  /** Returns a table's splits. The newest get the room first, since they are rewritten soonest. */
  static List<SegmentSplit> of(Location folder, Table table, StructType columns)
      throws IOException {
    List<SegmentSplit> splits = new ArrayList<>();
    long room = MAX_COPIED_BYTES;
    for (int i = table.segments().size() - 1; i >= 0; i--) {
      SegmentSplit split = new SegmentSplit(folder, table.segments().get(i), columns, room);
      room -= split.size;
      splits.add(0, split);
    }
    return splits;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public SplitReader open(Consumer<String> warnings) throws IOException {
    try {
      InputStream lines = copy == null ? segment.open(folder) : new ByteArrayInputStream(copy);
      return Format.json()
          .open(
              new Input(folder.resolve(segment.file()).label(), lines),
              new Columns(columns, Columns.Basis.READ_BACK),
              warnings);
    } catch (NoSuchFileException e) {
      throw new OutageException(
          "the table changed while it was read", "try again, or lower max_rows", e);
    }
  }
}
