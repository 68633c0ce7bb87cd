package dev.outfall.engine.letters;

import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.Slice;
import dev.outfall.api.source.Split;
import dev.outfall.api.source.SplitReader;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.flow.SourceWatch;
import dev.outfall.engine.outbox.DeadLetter;
import dev.outfall.engine.outbox.LetterFile;
import dev.outfall.engine.outbox.Reading;
import dev.outfall.engine.plan.Declarations;
import dev.outfall.engine.plan.Workspace;
import dev.outfall.engine.spark.SliceRows;
import dev.outfall.engine.storage.FlowFolder;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** The {@code dead_letters} table: every flow's letters, read from the storage. */
public final class DeadLetterTable {
  public static final StructType COLUMNS =
      StructType.fromDDL(
          "origin STRING, reason STRING, record STRING, position STRING, rejected_at TIMESTAMP");

  private DeadLetterTable() {}

  public static Dataset<Row> read(Workspace workspace) {
    List<Split> files = new ArrayList<>();
    Failure.outside(
        () -> {
          for (FlowFolder flow : workspace.storage().flows()) {
            LetterFile.standing(flow).forEach(file -> files.add(new Rows(file, new BitSet())));
          }
        });
    SparkSession spark = workspace.spark();
    Dataset<Row> letters =
        SliceRows.of(
                spark,
                new Slice.Splits(files),
                COLUMNS,
                SourceWatch.silent(Declarations.DEAD_LETTERS, false))
            .frame(spark, COLUMNS);
    // Each flow of a source rejects the same record. A sink's equal rows are each a letter.
    return letters
        .selectExpr(
            "*",
            "row_number() OVER (PARTITION BY origin, position, record ORDER BY rejected_at) AS"
                + " sighting")
        .where("position IS NULL OR sighting = 1")
        .select("origin", "reason", "record", "position", "rejected_at")
        .orderBy("rejected_at", "position");
  }

  /** The letters of one file as rows, less those with some numbers. */
  record Rows(LetterFile file, BitSet skipped) implements Split {
    @Override
    public long size() {
      return file.size();
    }

    @Override
    public SplitReader open(Consumer<String> warnings) throws IOException {
      boolean holdsLetters = file.heading().stage() != LetterFile.Stage.REPAIR;
      Reading<DeadLetter> letters = file.open();
      return new SplitReader() {
        private int number = -1;

        @Override
        public boolean next(RowBuilder row) throws IOException {
          DeadLetter letter;
          do {
            letter = holdsLetters ? letters.next() : null;
          } while (letter != null && skipped.get(++number));
          if (letter == null) {
            return false;
          }
          row.setString(0, letter.origin());
          row.setString(1, letter.reason());
          row.setString(2, letter.record());
          if (letter.position() != null) {
            row.setString(3, letter.position());
          }
          row.setLong(4, ChronoUnit.MICROS.between(Instant.EPOCH, letter.rejectedAt()));
          return true;
        }

        @Override
        public void close() throws IOException {
          letters.close();
        }
      };
    }
  }
}
