package dev.outfall.engine.flow;

import dev.outfall.api.RefusedException;
import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.NewColumnsException;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.DeadLetter;
import dev.outfall.engine.outbox.DeadLetters;
import dev.outfall.engine.spark.ReadObserver;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Applies a source's {@code on_error} in the tasks that read it, and reports their counts. */
public record SourceWatch(
    String source,
    boolean keepsDeadLetters,
    DeadLetters.@Nullable Drafts drafts,
    @Nullable Reports reports)
    implements ReadObserver {
  private static final int MOST_WARNINGS = 20;

  /** Returns a watch for a read whose bad rows and counts are not wanted. */
  public static SourceWatch silent(String source, boolean skipsBadRows) {
    return new SourceWatch(source, skipsBadRows, null, null);
  }

  @Override
  public Part start(int part) {
    Optional<DeadLetters> letters = Optional.ofNullable(drafts).map(DeadLetters.Drafts::start);
    Set<String> warnings = new LinkedHashSet<>();
    return new Part() {
      @Override
      public void reject(BadRowException bad) throws IOException {
        if (!keepsDeadLetters) {
          String wayOut =
              (bad.isMendable() ? "mend the record and run again, or " : "")
                  + "set on_error = 'dead_letter' on the source to set such rows aside";
          throw new RefusedException(
              bad.position() + ": " + bad.reason(),
              bad.hint().map(hint -> hint + "; or " + wayOut).orElse(wayOut));
        }
        if (letters.isPresent()) {
          letters
              .get()
              .add(
                  new DeadLetter(
                      source,
                      bad.reason(),
                      bad.record(),
                      bad.position(),
                      Instant.now(),
                      bad.context().orElse(null),
                      null));
        }
      }

      @Override
      public void warn(String message) {
        if (warnings.size() < MOST_WARNINGS) {
          warnings.add(message);
        }
      }

      @Override
      public void finish(long rows) throws IOException {
        if (letters.isPresent() && reports != null) {
          letters.get().close();
          long rejected = letters.get().count();

          reports.add(
              new Reports.Report(
                  part, rows + rejected, rejected, letters.get().name(), List.copyOf(warnings)));
        }
      }
    };
  }

  @Override
  public RuntimeException explain(Exception error) {
    return explain(source, error);
  }

  /** Names the source in a failure, since the flow that meets it may have several. */
  static RuntimeException explain(String source, Exception error) {
    if (error instanceof NewColumnsException found) {
      return new GrownColumns(source, found);
    }
    return Failure.explain("source '" + source + "'", error);
  }
}
