package dev.outfall.engine.verify;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.sink.Mode;
import dev.outfall.engine.outbox.DeliveredShard;
import dev.outfall.engine.outbox.KeyLedger;
import dev.outfall.engine.outbox.LetterFile;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.outbox.Tally;
import dev.outfall.engine.spark.StoredRows;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/**
 * What is known of the rows that a destination should hold.
 *
 * @param key the columns by which a changed row is recognised, if there are any
 * @param expected the hashes of rows and keys, with {@link #TIMES}
 * @param isComplete false if there are further rows, of which only the digest is left
 * @param copies rows with their hashes, among which may be the expected ones
 * @param ownCopies those of them that are not another sink's
 */
record Evidence(
    List<String> key,
    Dataset<Row> expected,
    boolean isComplete,
    Dataset<Row> copies,
    Dataset<Row> ownCopies) {
  /** The column that says how often a row counts. */
  static final String TIMES = "_outfall_times";

  /** Some hashed rows. */
  record Copies(Dataset<Row> rows, Digest digest) {}

  static Evidence of(Subject subject, Upstream upstream) throws IOException {
    Outbox first = subject.outboxes().get(0);
    List<String> key =
        subject.upserts()
            ? subject.factory().keyColumns()
            : subject.factory().mode() == Mode.OVERWRITE
                    && upstream.key(first).stream()
                        .allMatch(List.of(subject.columns().fieldNames())::contains)
                ? upstream.key(first)
                : List.of();
    Evidence all = null;
    for (Outbox outbox : subject.outboxes()) {
      Evidence one =
          subject.upserts()
              ? ofUpserts(subject, outbox, upstream, key)
              : ofAppends(subject, outbox, upstream, key);
      all =
          all == null
              ? one
              : new Evidence(
                  key,
                  all.expected.union(one.expected),
                  all.isComplete && one.isComplete,
                  all.copies.union(one.copies),
                  subject.owns(outbox) ? all.ownCopies.union(one.copies) : all.ownCopies);
    }
    return requireNonNull(all);
  }

  /** Returns only the hashes of rows, each counted so many times. */
  static Dataset<Row> counted(Dataset<Row> hashed, long times) {
    return hashed.select(
        functions.col(StoredRows.HASH),
        functions.col(StoredRows.KEY),
        functions.lit(times).as(TIMES));
  }

  private static Evidence ofUpserts(
      Subject subject, Outbox outbox, Upstream upstream, List<String> key) throws IOException {
    Dataset<Row> retained = retained(subject, outbox.deliveredSince(0), key);
    Dataset<Row> copies =
        upstream.rows(subject, outbox, key).map(Copies::rows).map(retained::union).orElse(retained);
    Optional<KeyLedger> ledger = KeyLedger.of(outbox);
    Dataset<Row> standing =
        ledger.isEmpty()
            ? retained
            : StoredRows.lastWrites(subject.spark(), ledger.get())
                .where(
                    functions
                        .not(functions.col(StoredRows.DELETE))
                        .and(functions.col(StoredRows.BATCH).geq(outbox.cursor().firstStanding())));
    return new Evidence(key, counted(standing, 1), true, copies, copies);
  }

  /**
   * The digest proves whether the batches that are left, or else the tables, hold just the
   * delivered rows.
   */
  private static Evidence ofAppends(
      Subject subject, Outbox outbox, Upstream upstream, List<String> key) throws IOException {
    Digest delivered = Digest.of(outbox.cursor());
    List<DeliveredShard> shards = outbox.deliveredSince(outbox.cursor().firstStanding());
    Dataset<Row> retained = retained(subject, shards, key);
    Tally tally = Tally.of(shards);
    boolean isComplete = delivered.equals(new Digest(tally.growth(), tally.digest()));
    Optional<Copies> computed = isComplete ? Optional.empty() : upstream.rows(subject, outbox, key);
    if (computed.isPresent()) {
      Dataset<Row> rows = computed.get().rows();
      Dataset<Row> rejected = rejected(subject, outbox, key);
      if (computed.get().digest().equals(delivered.plus(Digest.of(rejected)))) {
        return new Evidence(key, counted(rows, 1).union(counted(rejected, -1)), true, rows, rows);
      }
    }
    return new Evidence(key, counted(retained, 1), isComplete, retained, retained);
  }

  private static Dataset<Row> retained(
      Subject subject, List<DeliveredShard> shards, List<String> key) {
    return subject.hashed(StoredRows.of(subject.spark(), shards, subject.columns(), false), key);
  }

  private static Dataset<Row> rejected(Subject subject, Outbox outbox, List<String> key)
      throws IOException {
    List<LetterFile> files =
        LetterFile.at(LetterFile.standing(outbox.folder()), LetterFile.Stage.SINK).stream()
            .filter(file -> file.batch() <= outbox.cursor().batch())
            .toList();
    return subject.hashed(StoredRows.ofLetters(subject.spark(), files, subject.columns()), key);
  }
}
