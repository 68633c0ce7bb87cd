package dev.outfall.engine.drill;

import dev.outfall.engine.fault.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Chooses where the kills land. Each one catches every sink at a step of its own. A sink's steps
 * come in the order in which a batch passes them, and none takes it further than its share of the
 * batches, so that even a single batch is still at work for the last kill.
 */
final class Schedule {
  /** Steps that a restart does not come back to for the same batch; the more dangerous first. */
  private static final List<Step> FINAL = List.of(Step.AFTER_COMMIT, Step.AFTER_MANIFEST);

  /** Steps that a restart does come back to. */
  private static final List<Step> REPEATED =
      List.of(Step.AFTER_SHARDS, Step.AFTER_WRITE, Step.BEFORE_COMMIT, Step.BEFORE_CURSOR);

  /** A sink or table, by its key, and how many batches with rows it gets in one whole run. */
  record Target(String key, int batches) {}

  /**
   * Where one target is stopped.
   *
   * @param arrival counts from 1 the times that it comes there in one process
   * @param awaited whether the kill waits for it
   */
  record Hold(String target, Step step, int arrival, boolean awaited) {}

  private final Random random;
  private final int kills;

  private Schedule(int kills, long seed) {
    // Random's first values hardly differ between neighbouring seeds.
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.kills = kills;
  }

  /**
   * Returns the holds of each kill.
   *
   * @param tables each after those that it reads
   */
  static List<List<Hold>> of(int kills, long seed, List<Target> tables, List<Target> sinks) {
    if (sinks.isEmpty()) {
      return List.of();
    }
    Schedule schedule = new Schedule(kills, seed);
    List<List<Hold>> all = new ArrayList<>(schedule.atTables(tables, sinks));
    int rest = kills - all.size();
    List<List<Hold>> bySink = sinks.stream().map(sink -> schedule.atSink(sink, rest)).toList();
    IntStream.range(0, rest)
        .forEach(kill -> all.add(bySink.stream().map(holds -> holds.get(kill)).toList()));
    return all;
  }

  /**
   * A held table holds up what reads it, so tables get the first kills to themselves. Meanwhile the
   * sinks that do not read it are kept from finishing.
   */
  private List<List<Hold>> atTables(List<Target> tables, List<Target> sinks) {
    int count = kills <= FINAL.size() ? 0 : Math.max(1, kills / 4);
    List<Target> shuffled = new ArrayList<>(tables);
    Collections.shuffle(shuffled, random);
    return shuffled.stream()
        .limit(count)
        .sorted(Comparator.comparing(tables::indexOf))
        .map(
            table ->
                Stream.concat(
                        Stream.of(hold(table, any(FINAL))),
                        sinks.stream()
                            .map(sink -> new Hold(sink.key(), Step.AFTER_SHARDS, 1, false)))
                    .toList())
        .toList();
  }

  private List<Hold> atSink(Target sink, int count) {
    List<Step> steps = new ArrayList<>(FINAL.subList(0, Math.min(count, FINAL.size())));
    int spareBatches = sink.batches() - 1;
    while (steps.size() < count) {
      if (spareBatches > 0 && random.nextBoolean()) {
        spareBatches--;
        steps.add(any(FINAL));
      } else {
        steps.add(any(REPEATED));
      }
    }
    return steps.stream().sorted().map(step -> hold(sink, step)).toList();
  }

  private Hold hold(Target target, Step step) {
    return new Hold(
        target.key(), step, 1 + random.nextInt(Math.max(1, target.batches() / kills)), true);
  }

  private Step any(List<Step> steps) {
    return steps.get(random.nextInt(steps.size()));
  }
}
