package dev.outfall.engine.spark;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.model.Expectation;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.DeadLetter;
import dev.outfall.engine.outbox.DeadLetters;
import dev.outfall.engine.outbox.LetterFile;
import dev.outfall.engine.outbox.Manifest;
import dev.outfall.engine.outbox.Role;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CollectionAccumulator;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Applies expectations to the rows of one batch while they are computed, and counts. */
public final class Screening {
  /**
   * What the expectations made of some rows.
   *
   * @param failed for each expectation
   * @param deadLetters the name of a draft, which exists only if rows were dropped
   */
  private record Tally(int part, long rows, List<Long> failed, long dropped, String deadLetters)
      implements Serializable {}

  private record Rule(Expectation.Action action, String reason, String hint)
      implements Serializable {}

  private final List<Check> checks;
  private final Dataset<Row> passed;
  private final CollectionAccumulator<Tally> tallies;

  /**
   * Prepares to screen rows. Those with a {@link Role} other than a put pass, and are not counted.
   *
   * @param origin the table or sink that dead letters are to name
   * @param asOf the batch in which the rows first came
   */
  public Screening(
      Dataset<Row> rows, List<Check> checks, String origin, Location drafts, long asOf) {
    this.checks = checks;
    this.tallies = rows.sparkSession().sparkContext().collectionAccumulator();
    this.passed = checks.isEmpty() ? rows : screen(rows, origin, drafts, asOf);
  }

  /** Returns the rows that are not dropped. What follows is known once they have been computed. */
  public Dataset<Row> passed() {
    return passed;
  }

  public List<Manifest.Checked> counts() {
    List<Manifest.Checked> counts = new ArrayList<>();
    long rows = tallies().mapToLong(Tally::rows).sum();
    for (Check check : checks) {
      int index = counts.size();
      long failed = tallies().mapToLong(tally -> tally.failed().get(index)).sum();
      counts.add(new Manifest.Checked(check.name(), check.action(), rows - failed, failed));
    }
    return counts.stream().filter(count -> !count.name().isEmpty()).toList();
  }

  public long dropped() {
    return tallies().mapToLong(Tally::dropped).sum();
  }

  /** Returns the names of the drafts of dead letters. */
  public List<String> deadLetters() {
    return tallies().filter(tally -> tally.dropped() > 0).map(Tally::deadLetters).toList();
  }

  /** Returns one for each part, however often Spark computed it. */
  private Stream<Tally> tallies() {
    return tallies.value().stream()
        .collect(Collectors.toMap(Tally::part, tally -> tally, (first, last) -> last))
        .values()
        .stream();
  }

  private Dataset<Row> screen(Dataset<Row> rows, String origin, Location folder, long asOf) {
    StructType own = rows.drop(Role.COLUMN).schema();
    DeadLetters.Drafts drafts =
        new DeadLetters.Drafts(
            folder, LetterFile.Heading.ofRows(LetterFile.Stage.EXPECTATION, own, asOf));
    int first = rows.schema().size();
    List<Column> selected = new ArrayList<>(List.of(rows.col("*")));
    checks.forEach(
        check ->
            selected.add(
                check.condition().eqNullSafe(true).as("_outfall_check_" + selected.size())));
    selected.add(
        (Role.isIn(rows.schema()) ? Role.PUT.isOfRow() : functions.lit(true))
            .as("_outfall_is_new"));
    Dataset<Row> judged = rows.select(selected.toArray(Column[]::new));
    List<Rule> rules =
        checks.stream()
            .map(check -> new Rule(check.action(), check.reason(), check.hint()))
            .toList();
    CollectionAccumulator<Tally> results = tallies;
    JavaRDD<InternalRow> kept =
        Frames.internalRows(judged)
            .mapPartitionsWithIndex(
                (part, all) ->
                    new Sieve(all, own, first, rules, origin, drafts.start(), part, results),
                false);
    return ((org.apache.spark.sql.classic.SparkSession) rows.sparkSession())
        .internalCreateDataFrame(kept.rdd(), judged.schema(), false)
        .select(Frames.columns(List.of(rows.columns())));
  }

  /** One task's rows, each with its verdicts after its own columns. */
  private static final class Sieve implements Iterator<InternalRow> {
    private final Iterator<InternalRow> rows;
    private final RowJson json;
    private final UnsafeProjection encoder;
    private final int first;
    private final List<Rule> rules;
    private final String origin;
    private final DeadLetters letters;
    private final long[] failed;
    private long count;
    private @Nullable InternalRow next;

    Sieve(
        Iterator<InternalRow> rows,
        StructType own,
        int first,
        List<Rule> rules,
        String origin,
        DeadLetters letters,
        int part,
        CollectionAccumulator<Tally> tallies) {
      this.rows = rows;
      this.json = new RowJson(own);
      this.encoder = UnsafeProjection.create(own);
      this.first = first;
      this.rules = rules;
      this.origin = origin;
      this.letters = letters;
      this.failed = new long[rules.size()];
      TaskContext.get()
          .addTaskCompletionListener(
              (TaskCompletionListener)
                  task -> {
                    Failure.outside(letters::close);
                    tallies.add(
                        new Tally(
                            part,
                            count,
                            Arrays.stream(failed).boxed().toList(),
                            letters.count(),
                            letters.name()));
                  });
    }

    @Override
    public boolean hasNext() {
      while (next == null && rows.hasNext()) {
        InternalRow row = rows.next();
        next = passes(row) ? row : null;
      }
      return next != null;
    }

    @Override
    public InternalRow next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      InternalRow row = requireNonNull(next);
      next = null;
      return row;
    }

    private boolean passes(InternalRow row) {
      if (!row.getBoolean(first + rules.size())) {
        return true;
      }
      count++;
      String reasons = "";
      for (int i = 0; i < failed.length; i++) {
        if (!row.getBoolean(first + i)) {
          Rule rule = rules.get(i);
          failed[i]++;
          if (rule.action() == Expectation.Action.DROP) {
            reasons = reasons.isEmpty() ? rule.reason() : reasons + "; " + rule.reason();
          } else if (rule.action() == Expectation.Action.FAIL) {
            throw new RefusedException(
                "cannot take the row " + DeadLetter.quote(json.ofStart(row)) + ": " + rule.reason(),
                rule.hint());
          }
        }
      }
      if (!reasons.isEmpty()) {
        DeadLetter letter =
            DeadLetter.ofRow(
                origin, reasons, json.ofStart(row), encoder.apply(row).getBytes(), null);
        Failure.outside(() -> letters.add(letter));
      }
      return reasons.isEmpty();
    }
  }
}
