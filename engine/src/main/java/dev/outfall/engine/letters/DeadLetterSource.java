package dev.outfall.engine.letters;

import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.Source;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.Storage;
import java.util.Set;
import org.apache.spark.sql.types.StructType;

/** The stream {@code dead_letters}: each letter, once the batch that rejected it is delivered. */
public final class DeadLetterSource implements Source {
  private final Storage storage;
  private Set<FlowFolder> leftOut = Set.of();

  public DeadLetterSource(Storage storage) {
    this.storage = storage;
  }

  /**
   * Names the flows that it feeds, whose own letters would go round for ever. The planner knows
   * them last.
   */
  public void leaveOut(Set<FlowFolder> flows) {
    leftOut = flows;
  }

  @Override
  public String identity() {
    return "the rejected rows";
  }

  @Override
  public StructType inferColumns() {
    return DeadLetterTable.COLUMNS;
  }

  @Override
  public Feed open(FeedContext context) {
    return new DeadLetterFeed(storage, leftOut, context.continuous());
  }
}
