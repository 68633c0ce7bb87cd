package dev.outfall.connector.spark;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.BatchId;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.FrameSink;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.Terms;
import dev.outfall.connector.spark.internal.DeltaSession;
import dev.outfall.connector.spark.internal.DeltaTransactions;
import java.io.IOException;
import java.net.URI;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Runs SQL statements over each batch. Each write to a Delta table commits with a transaction that
 * names the batch, and is skipped once that is there. The receipt follows the last statement, in a
 * commit to each table.
 */
final class SqlBatchSink implements FrameSink {
  private static final long FORMAT = 1;

  /** A transaction's number is the batch's, followed by this many bits of its manifest's id. */
  private static final int TAG_BITS = 20;

  private final SparkSession pipeline;
  private final SqlScript script;
  private final Guarantee guarantee;
  private final Map<List<String>, DeltaTransactions> tables = new HashMap<>();
  private @Nullable DeltaSession session;

  SqlBatchSink(SparkSession pipeline, SqlScript script, Guarantee guarantee) {
    this.pipeline = pipeline;
    this.script = script;
    this.guarantee = guarantee;
  }

  @Override
  public Terms terms() {
    Terms terms = Terms.of(script.label(), guarantee).withHowToReset("drop " + script.label());
    return guarantee == Guarantee.EXACTLY_ONCE
        ? terms.withCondition("each statement commits by itself")
        : terms;
  }

  /**
   * The last table's receipt counts, since it is written last. Another may be ahead of it, and
   * never behind.
   */
  @Override
  public Map<Integer, Receipt> receipts(FlowId flow) {
    if (guarantee != Guarantee.EXACTLY_ONCE) {
      return Map.of();
    }
    List<Optional<Receipt>> found =
        script.tables().stream()
            .map(name -> table(name).flatMap(table -> receipt(table, flow)))
            .toList();
    Receipt least = found.get(found.size() - 1).orElse(null);
    for (Optional<Receipt> other : found) {
      if (least == null || other.isEmpty()) {
        return Map.of();
      } else if (other.get().generation() == least.generation()
          && other.get().batch() < least.batch()) {
        least = other.get();
      }
    }
    return Map.of(0, requireNonNull(least));
  }

  @Override
  public void prepare(FlowId flow) throws IOException {
    Map<URI, String> places = new HashMap<>();
    explaining(() -> script.setup().forEach(session()::run));
    for (List<String> name : script.tables()) {
      String shown = String.join(".", name);
      Optional<DeltaTransactions> table = table(name);
      if (table.isEmpty() && !session().exists(name)) {
        throw new RefusedException(
            "there is no table " + shown,
            "start 'sql' with CREATE TABLE IF NOT EXISTS name (columns) USING delta;");
      } else if (guarantee == Guarantee.EXACTLY_ONCE
          && table.filter(delta -> !delta.expire()).isEmpty()) {
        throw new RefusedException(
            shown
                + (table.isEmpty()
                    ? " is no Delta table"
                    : " has delta.setTransactionRetentionDuration")
                + ", so a crash could repeat a statement",
            "accept that with guarantee = 'at-least-once'");
      }
      // Turns are counted by name, so one statement would pass for the other.
      String other = table.isEmpty() ? null : places.put(table.get().place(), shown);
      if (other != null) {
        throw new RefusedException(
            other + " and " + shown + " are one table", "write its name in one way in 'sql'");
      }
    }
  }

  @Override
  public void write(Dataset<Row> rows, BatchId batch, Receipt receipt) {
    explaining(
        () -> {
          session().show(rows, "batch");
          for (SqlScript.Step step : script.steps()) {
            step.table()
                .flatMap(this::table)
                .ifPresentOrElse(
                    table -> runOnce(step, table, batch), () -> session().run(step.sql()));
          }
          if (guarantee == Guarantee.EXACTLY_ONCE) {
            List<String> ids = receiptIds(batch.flow());
            Map<String, Long> numbers =
                Map.of(
                    ids.get(0),
                    FORMAT,
                    ids.get(1),
                    receipt.generation(),
                    ids.get(2),
                    receipt.batch(),
                    ids.get(3),
                    receipt.manifest());
            script.tables().forEach(name -> table(name).orElseThrow().write(numbers));
          }
        });
  }

  private void runOnce(SqlScript.Step step, DeltaTransactions table, BatchId batch) {
    String application = batch.stream() + "." + step.turn();
    long version = (batch.number() << TAG_BITS) | (batch.manifest() & ((1L << TAG_BITS) - 1));
    long found = table.read(List.of(application)).get(0);
    if (found >> TAG_BITS < batch.number()) {
      session().run(step.sql(), application, version);
      found = table.read(List.of(application)).get(0);
      if (found >> TAG_BITS < batch.number()) {
        // It changed nothing, but might if it ran again after the statements that follow.
        table.write(Map.of(application, version));
        return;
      }
    }
    if (found != version) {
      throw new RefusedException(
          script.label()
              + " holds batch "
              + (found >> TAG_BITS)
              + ", which this storage did not seal: the storage is an older copy",
          "restore the storage's latest copy");
    }
  }

  private static Optional<Receipt> receipt(DeltaTransactions table, FlowId flow) {
    List<Long> numbers = table.read(receiptIds(flow));
    if (numbers.get(0) > FORMAT) {
      throw new RefusedException(
          "the table's receipt was written by a newer Outfall", "upgrade Outfall");
    }
    return numbers.contains(-1L)
        ? Optional.empty()
        : Optional.of(new Receipt(numbers.get(1), numbers.get(2), 0, numbers.get(3)));
  }

  private static List<String> receiptIds(FlowId flow) {
    return Stream.of("format", "generation", "batch", "manifest")
        .map(part -> "outfall." + flow.key() + "." + part)
        .toList();
  }

  private static void explaining(Runnable statements) {
    try {
      statements.run();
    } catch (ConcurrentModificationException e) {
      throw new OutageException("another writer committed to a table first", null, e);
    } catch (Exception e) {
      if (e instanceof AnalysisException wrong) {
        throw new RefusedException(
            wrong.message().replaceFirst("(?s)\\s*SQLSTATE.*", ""),
            "nothing is lost: mend 'sql', and run again",
            e);
      }
      throw e;
    }
  }

  private Optional<DeltaTransactions> table(List<String> name) {
    if (!tables.containsKey(name)) {
      session().delta(name).ifPresent(table -> tables.put(name, table));
    }
    return Optional.ofNullable(tables.get(name));
  }

  private DeltaSession session() {
    session = session == null ? new DeltaSession(pipeline) : session;
    return session;
  }
}
