package dev.outfall.engine.flow;

import dev.outfall.api.source.Feed;
import dev.outfall.api.source.Rereading;
import dev.outfall.api.source.Slice;
import dev.outfall.engine.letters.RereadSplit;
import dev.outfall.engine.outbox.LetterFile;
import dev.outfall.engine.spark.SliceRows;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The part of a source that one batch reads. */
interface Stretch {
  SliceRows rows(SparkSession spark, StructType columns, SourceWatch watch) throws Exception;

  /** Returns the position after it, once its rows have been computed. */
  @Nullable String end() throws Exception;

  /** No rows, for a batch that only moves the watermark or notes where a source starts. */
  record Empty(@Nullable String end) implements Stretch {
    @Override
    public SliceRows rows(SparkSession spark, StructType columns, SourceWatch watch) {
      return SliceRows.empty(spark);
    }
  }

  /** The rows between two positions that were chosen beforehand. */
  record Between(Feed feed, @Nullable String from, String end) implements Stretch {
    @Override
    public SliceRows rows(SparkSession spark, StructType columns, SourceWatch watch)
        throws Exception {
      return SliceRows.of(spark, feed.read(from, end), columns, watch);
    }
  }

  /** The rows that a source's dead letters give now. The source stays where it is. */
  record Letters(Rereading source, List<LetterFile> files, @Nullable String end)
      implements Stretch {
    @Override
    public SliceRows rows(SparkSession spark, StructType columns, SourceWatch watch)
        throws Exception {
      Rereading.Rereaders rereaders = source.rereaders(columns);
      return SliceRows.of(
          spark,
          new Slice.Splits(files.stream().map(file -> new RereadSplit(file, rereaders)).toList()),
          columns,
          watch);
    }
  }
}
