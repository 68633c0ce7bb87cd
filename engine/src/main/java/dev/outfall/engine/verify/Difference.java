package dev.outfall.engine.verify;

import static java.util.Objects.requireNonNull;

import dev.outfall.engine.outbox.RowHasher;
import dev.outfall.engine.spark.Frames;
import dev.outfall.engine.spark.RowJson;
import dev.outfall.engine.spark.StoredRows;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import scala.Tuple2;

/**
 * How the delivered rows and a destination's rows differ, as multisets. It is worked out in Spark
 * jobs.
 */
final class Difference implements AutoCloseable {
  static final int SAMPLES = 5;

  private static final Column TIMES = functions.col(Evidence.TIMES);

  private final Subject subject;
  private final Evidence evidence;
  private final Dataset<Row> found;
  private final Contents.Unreadable unreadable;

  /**
   * The hashes of the rows that are there too seldom or too often, with how many times too seldom.
   */
  private final Dataset<Row> balances;

  private final Digest expected;
  private final Digest missing;
  private final Digest surplus;
  private final boolean isExact;

  Difference(Contents contents, Contents.Summary summary, Evidence evidence) throws Exception {
    this.subject = contents.subject();
    this.evidence = evidence;
    this.found = contents.standing(evidence.key());
    this.unreadable = summary.unreadable();
    this.expected = subject.upserts() ? Digest.of(evidence.expected()) : subject.digest();
    this.balances =
        evidence
            .expected()
            .union(Evidence.counted(found, -1))
            .groupBy(StoredRows.HASH, StoredRows.KEY)
            .agg(functions.sum(TIMES).as(Evidence.TIMES))
            .where(TIMES.notEqual(0))
            .persist();
    this.missing = Digest.of(missing(), TIMES);
    this.surplus = Digest.of(surplus(), TIMES);
    this.isExact = evidence.isComplete() || summary.digest().plus(missing).equals(expected);
  }

  /**
   * Tells whether all of it is known. Otherwise more rows than the known ones are missing or
   * unexpected.
   */
  boolean isExact() {
    return isExact;
  }

  long expectedCount() {
    return expected.rows();
  }

  long missingCount() {
    return missing.rows();
  }

  long unexpectedCount() {
    return surplus.rows() + unreadable.rows();
  }

  long changedCount() {
    return evidence.key().isEmpty()
        ? 0
        : withKeyOf(surplus(), missing(), "left_semi").select(StoredRows.KEY).distinct().count();
  }

  List<String> missingSamples() {
    return samples(evidence.copies(), withKeyOf(missing(), surplus(), "left_anti"))
        .values()
        .stream()
        .sorted()
        .toList();
  }

  List<String> unexpectedSamples() {
    return Stream.concat(
            unreadable.samples().stream(),
            samples(found, withKeyOf(surplus(), missing(), "left_anti")).values().stream().sorted())
        .limit(SAMPLES)
        .toList();
  }

  List<Verdict.Change> changedSamples() {
    List<Row> pairs =
        missing()
            .select(StoredRows.KEY, StoredRows.HASH)
            .toDF(StoredRows.KEY, "was")
            .join(surplus(), StoredRows.KEY)
            .select("was", StoredRows.HASH)
            .takeAsList(SAMPLES);
    if (pairs.isEmpty()) {
      return List.of();
    }
    Map<Long, String> were = spelled(evidence.copies().where(isAmong(pairs, 0)));
    Map<Long, String> are = spelled(found.where(isAmong(pairs, 1)));
    return pairs.stream()
        .filter(pair -> are.containsKey(pair.getLong(1)))
        .map(
            pair ->
                new Verdict.Change(
                    were.get(pair.getLong(0)), requireNonNull(are.get(pair.getLong(1)))))
        .sorted(Comparator.comparing(Verdict.Change::found))
        .toList();
  }

  /** Returns the missing rows of which the sink itself still has a copy. */
  Dataset<Row> restorable() {
    return repeated(evidence.ownCopies(), missing());
  }

  /**
   * Returns the readable rows that should not be there. An upsert's changed rows are not among
   * them, since restoring replaces those.
   */
  Dataset<Row> removable() {
    return subject.upserts()
        ? repeated(
            found,
            withKeyOf(surplus(), evidence.expected(), "left_anti")
                .where(functions.col(StoredRows.KEY).isNotNull())
                .dropDuplicates(StoredRows.KEY)
                .withColumn(Evidence.TIMES, functions.lit(1L)))
        : repeated(found, surplus());
  }

  /** Returns the whole of an overwrite's last result. */
  Dataset<Row> result() {
    return unhashed(evidence.ownCopies());
  }

  @Override
  public void close() {
    balances.unpersist();
  }

  private Dataset<Row> missing() {
    return balances.where(TIMES.gt(0));
  }

  /** Without all the expected rows, none can be shown to be too many. */
  private Dataset<Row> surplus() {
    return balances
        .where(TIMES.lt(0).and(functions.lit(evidence.isComplete())))
        .withColumn(Evidence.TIMES, functions.negate(TIMES));
  }

  private static Dataset<Row> withKeyOf(Dataset<Row> some, Dataset<Row> others, String join) {
    return some.join(
        others.select(StoredRows.KEY).toDF("other"),
        functions.col(StoredRows.KEY).equalTo(functions.col("other")),
        join);
  }

  private static Dataset<Row> oneOfEach(Dataset<Row> rows, Dataset<Row> wanted) {
    String rank = "_outfall_rank";
    return rows.join(wanted.select(StoredRows.HASH, Evidence.TIMES), StoredRows.HASH)
        .withColumn(
            rank, functions.row_number().over(Window.partitionBy(StoredRows.HASH).orderBy(TIMES)))
        .where(functions.col(rank).equalTo(1));
  }

  private Dataset<Row> repeated(Dataset<Row> rows, Dataset<Row> wanted) {
    return unhashed(
        oneOfEach(rows, wanted)
            .withColumn(
                Evidence.TIMES, functions.explode(functions.sequence(functions.lit(1L), TIMES))));
  }

  private Dataset<Row> unhashed(Dataset<Row> rows) {
    return rows.select(Frames.columns(List.of(subject.columns().fieldNames())));
  }

  private Map<Long, String> samples(Dataset<Row> rows, Dataset<Row> wanted) {
    return wanted.isEmpty()
        ? Map.of()
        : spelled(oneOfEach(rows, wanted).orderBy(StoredRows.HASH).limit(SAMPLES));
  }

  private static Column isAmong(List<Row> pairs, int side) {
    return functions
        .col(StoredRows.HASH)
        .isInCollection(pairs.stream().map(pair -> pair.getLong(side)).toList());
  }

  /** Returns a few different rows as JSON, by their hashes. */
  private Map<Long, String> spelled(Dataset<Row> rows) {
    StructType columns = subject.columns();
    return Frames.<Tuple2<Long, String>>mapRows(
            unhashed(rows),
            () -> {
              RowHasher hasher = new RowHasher(columns);
              RowJson json = new RowJson(columns);
              return row -> new Tuple2<>(hasher.hash(row.values()), json.of(row.bytes()));
            })
        .distinct(1)
        .collect()
        .stream()
        .collect(Collectors.toMap(Tuple2::_1, Tuple2::_2, (one, equal) -> one));
  }
}
