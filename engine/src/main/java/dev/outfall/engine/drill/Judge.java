package dev.outfall.engine.drill;

import dev.outfall.api.sink.Guarantee;
import dev.outfall.engine.drill.Finding.Result;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.verify.Verdict;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Judges one sink of the interrupted run by two witnesses: an uninterrupted reference run, and what
 * the interrupted run itself sealed. A difference from the reference counts against the sink only
 * if a second uninterrupted run, made afterwards, shows that the reference can be repeated.
 */
final class Judge {
  private final String sink;
  private final Guarantee guarantee;
  private final long kills;
  private final Take reference;
  private final Take drilled;

  Judge(PlannedSink planned, long kills, Take reference, Take drilled) {
    this.sink = planned.factory().name();
    this.guarantee = planned.terms().guarantee();
    this.kills = kills;
    this.reference = reference;
    this.drilled = drilled;
  }

  /** Gives nothing if it takes a second uninterrupted run to tell. */
  Optional<Finding> byReference() throws Exception {
    Verdict sealed = drilled.verdict(sink);
    if (sealed.outage()) {
      return Optional.of(unknown(null, sealed.detail(), true));
    }
    Optional<String> incomplete = drilled.whyIncomplete(sink);
    if (incomplete.isPresent()) {
      return Optional.of(unknown(null, incomplete.get(), false));
    }
    List<String> columns = reference.columns(sink);
    if (!columns.equals(drilled.columns(sink))) {
      return Optional.of(withoutReference(null, "its input got other columns during the drill"));
    }
    Tally tally = compare(drilled, columns);
    if (sealed.verdict() == Verdict.Result.DIFFERS) {
      return isConfirmed(tally)
          ? Optional.of(counted(tally, null))
          : tally.agrees() ? Optional.of(bySealed()) : Optional.empty();
    }
    return tally.agrees() ? Optional.of(counted(tally, null)) : Optional.empty();
  }

  /** Leaves out the columns in which the two uninterrupted runs differ. */
  Finding byBoth(Take control) throws Exception {
    long found = drilled.hashes(sink, List.of()).count();
    Map<String, Long> before = reference.input(sink);
    if (!before.equals(control.input(sink))
        || !reference.columns(sink).equals(control.columns(sink))) {
      return withoutReference(found, "its input changed during the drill");
    }
    List<String> steady = new ArrayList<>();
    List<String> varying = new ArrayList<>();
    boolean repeats = compare(control, reference.columns(sink)).agrees();
    for (String column : reference.columns(sink)) {
      (repeats || compare(control, List.of(column)).agrees() ? steady : varying).add(column);
    }
    Optional<String> function = reference.varyingFunction(sink);
    String cause = function.map(name -> ", and its query uses " + name).orElse("");
    if (!repeats && !compare(control, steady).agrees()) {
      return withoutReference(found, "two uninterrupted runs gave different rows" + cause);
    }
    Tally tally = compare(drilled, steady);
    String note =
        repeats
            ? null
            : "compared only with what was sealed, since they differ from run to run: "
                + String.join(", ", varying);
    Verdict.Result sealed = drilled.verdict(sink).verdict();
    if (sealed == Verdict.Result.DIFFERS) {
      return isConfirmed(tally) ? counted(tally, note) : bySealed();
    } else if (tally.agrees() && sealed == Verdict.Result.OK) {
      return counted(tally, note);
    } else if (function.isPresent() || !repeats) {
      return withoutReference(found, "its rows may differ from run to run" + cause);
    } else if (drilled.input(sink).entrySet().stream()
        .anyMatch(read -> read.getValue() > before.getOrDefault(read.getKey(), 0L))) {
      return withoutReference(
          found, "a source gave the restarted runs more rows than it gives one run");
    }
    return counted(
        tally,
        reference.verdict(sink).verdict() == Verdict.Result.DIFFERS
            ? "the sink goes wrong even in an uninterrupted run, so 'expected' is in doubt"
            : null);
  }

  private Finding unknown(@Nullable Long found, @Nullable String why, boolean outage) {
    return new Finding(
        sink, guarantee, Result.UNKNOWN, kills, null, found, null, null, null, why, outage);
  }

  private Tally compare(Take other, List<String> columns) throws Exception {
    return Tally.of(reference.hashes(sink, columns), other.hashes(sink, columns));
  }

  /** Tells whether the sealed batches show the same faults as the reference does. */
  private boolean isConfirmed(Tally tally) throws IOException {
    Verdict sealed = drilled.verdict(sink);
    Long missing = sealed.missing();
    Long unexpected = sealed.unexpected();
    if (tally.agrees()) {
      return false;
    } else if (missing == null || unexpected == null) {
      return sealed.expected() == tally.expected() && reference.varyingFunction(sink).isEmpty();
    }
    return missing == tally.lost() && unexpected == tally.repeated() + tally.unexpected();
  }

  private Finding counted(Tally tally, @Nullable String note) {
    boolean mayRepeat = guarantee == Guarantee.AT_LEAST_ONCE;
    Result result = Result.OK;
    String detail = note;
    if (tally.lost() + tally.unexpected() + (mayRepeat ? 0 : tally.repeated()) > 0) {
      result = Result.FAILED;
    } else if (kills == 0) {
      result = Result.UNKNOWN;
      detail =
          tally.expected() == 0
              ? "the present input gives it no rows, so nothing was tried"
              : "no kill found it at work, so nothing was tried";
    } else if (mayRepeat) {
      detail =
          (note == null ? "" : note + "; ")
              + "it may repeat rows, and repeats that carry their row's id are not counted";
    }
    return new Finding(
        sink,
        guarantee,
        result,
        kills,
        tally.expected(),
        tally.found(),
        tally.lost(),
        tally.repeated(),
        tally.unexpected(),
        detail,
        false);
  }

  /** The sealed batches alone can show a fault, but not that there is none. */
  private Finding withoutReference(@Nullable Long found, String why) throws IOException {
    Verdict sealed = drilled.verdict(sink);
    return sealed.verdict() == Verdict.Result.DIFFERS
        ? bySealed()
        : unknown(
            found,
            why
                + (sealed.verdict() == Verdict.Result.OK
                    ? "; it holds exactly the rows that were sealed for it"
                    : ""),
            false);
  }

  /** Reports a destination that differs from its sealed batches, which do not tell repeats. */
  private Finding bySealed() throws IOException {
    Verdict sealed = drilled.verdict(sink);
    boolean isShort =
        Objects.requireNonNullElse(sealed.missing(), 0L) > 0
            || Objects.requireNonNullElse(sealed.found(), Long.MAX_VALUE) < sealed.expected();
    return new Finding(
        sink,
        guarantee,
        isShort || guarantee == Guarantee.EXACTLY_ONCE ? Result.FAILED : Result.UNKNOWN,
        kills,
        sealed.expected(),
        sealed.found(),
        sealed.missing(),
        null,
        sealed.unexpected(),
        "compared with what was sealed for it, where a repeated row counts as unexpected",
        false);
  }
}
