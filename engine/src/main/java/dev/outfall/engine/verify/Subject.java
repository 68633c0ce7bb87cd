package dev.outfall.engine.verify;

import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Sink;
import dev.outfall.engine.outbox.Cursor;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.plan.Columns;
import dev.outfall.engine.plan.SinkFactory;
import dev.outfall.engine.plan.Workspace;
import dev.outfall.engine.spark.StoredRows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * A declared sink with what was delivered to its target.
 *
 * @param outboxes its own, and those of any other sink that has delivered there
 * @param columns all that they have sealed
 */
record Subject(SparkSession spark, SinkFactory factory, List<Outbox> outboxes, StructType columns) {
  static Subject of(Workspace workspace, SinkFactory factory) throws IOException {
    List<Outbox> outboxes = new ArrayList<>(Outbox.open(workspace.storage().flows(factory.key())));
    Set<String> targets =
        outboxes.stream()
            .map(Outbox::cursor)
            .filter(cursor -> cursor.committed() > 0)
            .map(Cursor::target)
            .collect(Collectors.toSet());
    Outbox.open(workspace.storage().flows()).stream()
        .filter(
            other ->
                !other.folder().sink().equals(factory.key())
                    && targets.contains(other.cursor().target()))
        .forEach(outboxes::add);
    return new Subject(workspace.spark(), factory.asSealed(), outboxes, Columns.sealedBy(outboxes));
  }

  /**
   * Returns the other flows whose receipts its destination holds, as it does when one target is
   * spelled in two ways.
   */
  List<Outbox> strangers(Workspace workspace, Sink sink) throws Exception {
    List<Outbox> strangers = new ArrayList<>();
    for (Outbox other : Outbox.open(workspace.storage().flows())) {
      if (outboxes.stream().noneMatch(known -> known.folder().equals(other.folder()))
          && !sink.receipts(other.folder().id(workspace.pipelineName())).isEmpty()) {
        strangers.add(other);
      }
    }
    return strangers;
  }

  Subject with(List<Outbox> others) {
    List<Outbox> all = Stream.concat(outboxes.stream(), others.stream()).toList();
    return new Subject(spark, factory, all, Columns.sealedBy(all));
  }

  boolean owns(Outbox outbox) {
    return outbox.folder().sink().equals(factory.key());
  }

  boolean isShared() {
    return !outboxes.stream().allMatch(this::owns);
  }

  boolean upserts() {
    return factory.mode() == Mode.UPSERT;
  }

  long sum(ToLongFunction<Cursor> count) {
    return outboxes.stream().map(Outbox::cursor).mapToLong(count).sum();
  }

  Digest digest() {
    return new Digest(sum(Cursor::standing), sum(Cursor::digest));
  }

  /** Returns rows in its columns, with their hashes. */
  Dataset<Row> hashed(Dataset<Row> rows, List<String> key) {
    return StoredRows.hashed(spark, rows.to(columns), columns, key, false);
  }
}
