package dev.outfall.connector.datagen;

import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.Source;
import org.apache.spark.sql.types.StructType;

/** Rows that are a function of their number. */
record DatagenSource(StructType columns, RowGenerator generator, Schedule schedule)
    implements Source {
  /** A position is a count of rows, which keeps its meaning whatever the options become. */
  @Override
  public String identity() {
    return "datagen";
  }

  @Override
  public StructType inferColumns() {
    return columns;
  }

  @Override
  public Feed open(FeedContext context) {
    return new DatagenFeed(this, context.continuous(), System::nanoTime);
  }
}
