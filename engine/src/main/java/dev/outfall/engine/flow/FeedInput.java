package dev.outfall.engine.flow;

import dev.outfall.api.connector.Location;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.engine.RunContext;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.plan.PlannedSource;
import dev.outfall.engine.spark.SliceRows;
import dev.outfall.engine.spark.StreamInput;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Drives one source's feed for one flow, and keeps count of what the batch in hand has read. */
final class FeedInput implements StreamInput, FeedContext {
  private final PlannedSource source;
  private final Location state;
  private final Sealer sealer;
  private final RunContext run;
  private final FlowId flow;
  private @Nullable Feed feed;
  private Manifest.Input sealed;
  private @Nullable String readTo;
  private @Nullable Reports reports;

  FeedInput(
      PlannedSource source,
      Location state,
      Manifest.Input sealed,
      Sealer sealer,
      RunContext run,
      FlowId flow) {
    this.source = source;
    this.state = state;
    this.sealed = sealed;
    this.sealer = sealer;
    this.run = run;
    this.flow = flow;
  }

  @Override
  public Optional<String> advance(@Nullable String from) {
    sealer.awaitRoom();
    Optional<String> to =
        ask(
            open -> {
              Optional<String> next = open.advance(from);
              OptionalLong lag = open.lagRows();
              run.board()
                  .lag(
                      source.key(),
                      flow,
                      lag.isEmpty() && next.isEmpty() ? OptionalLong.of(0) : lag);
              return next;
            });
    if (to.isEmpty()) {
      sealer.idle();
    }
    return to.filter(position -> !position.equals(from));
  }

  @Override
  public SliceRows read(@Nullable String from, String to) {
    // After a restart Spark asks for the last batch again, whose input may be gone by now.
    boolean isSealed = to.equals(sealed.position());
    if (isSealed && !sealer.rebuildsState()) {
      return SliceRows.empty(run.spark());
    }
    SourceWatch watch = SourceWatch.silent(source.name(), true);
    if (!isSealed) {
      readTo = to;
      reports = new Reports(run.spark());
      watch =
          new SourceWatch(source.name(), source.keepsDeadLetters(), sealer.nextShards(), reports);
    }
    SourceWatch chosen = watch;
    return ask(open -> SliceRows.of(run.spark(), open.read(from, to), source.columns(), chosen));
  }

  /**
   * Ends the batch in hand. The flow starts anew if it is not then sealed.
   *
   * @param deadLetters takes the names of the batch's drafts
   */
  Manifest.Input finishBatch(Consumer<String> deadLetters) {
    if (reports != null) {
      long read = sealed.read();
      long rejected = sealed.rejected();
      for (Reports.Report report : reports.distinct()) {
        read += report.read();
        rejected += report.rejected();
        report.warnings().forEach(this::warn);
        if (report.rejected() > 0) {
          deadLetters.accept(report.deadLetters());
        }
      }
      sealed = new Manifest.Input(source.key(), readTo, read, rejected);
      reports = null;
    }
    return sealed;
  }

  @Override
  public void close() {
    Feed open = feed;
    feed = null;
    if (open != null) {
      Failure.outside(open::close);
    }
  }

  @Override
  public StructType columns() {
    return source.columns();
  }

  @Override
  public Location state() {
    return state;
  }

  @Override
  public boolean continuous() {
    return run.continuous();
  }

  @Override
  public void warn(String message) {
    run.board().warn("source '" + source.name() + "': " + message);
  }

  private interface Question<T> {
    T ask(Feed feed) throws Exception;
  }

  private <T> T ask(Question<T> question) {
    try {
      if (feed == null) {
        feed = source.source().open(this);
      }
      return question.ask(feed);
    } catch (Exception e) {
      throw SourceWatch.explain(source.name(), e);
    }
  }
}
