package dev.outfall.engine.verify;

import dev.outfall.api.connector.Location;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.Slice;
import dev.outfall.api.source.Split;
import dev.outfall.api.source.SplitReader;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.flow.SourceWatch;
import dev.outfall.engine.outbox.DeadLetter;
import dev.outfall.engine.outbox.DeadLetters;
import dev.outfall.engine.plan.Declarations;
import dev.outfall.engine.plan.Workspace;
import dev.outfall.engine.spark.SliceRows;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.Records;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** The {@code dead_letters} table: every flow's letters, read from the storage. */
final class DeadLetterTable {
  private static final StructType COLUMNS =
      StructType.fromDDL(
          "origin STRING, reason STRING, record STRING, position STRING, rejected_at TIMESTAMP");

  private DeadLetterTable() {}

  static Dataset<Row> read(Workspace workspace) {
    List<Split> files = new ArrayList<>();
    Failure.outside(
        () -> {
          for (FlowFolder flow : workspace.storage().flows()) {
            flow.deadLetters()
                .list()
                .forEach(
                    entry ->
                        files.add(
                            new LetterFile(
                                flow.deadLetters().resolve(entry.name()), entry.size())));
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

  private record LetterFile(Location file, long size) implements Split {
    @Override
    public SplitReader open(Consumer<String> warnings) throws IOException {
      BufferedReader lines = DeadLetters.lines(file);
      return new SplitReader() {
        @Override
        public boolean next(RowBuilder row) throws IOException {
          String line = lines.readLine();
          if (line == null) {
            return false;
          }
          DeadLetter letter = Records.decode(file, line, DeadLetter.class);
          row.setString(0, letter.origin());
          row.setString(1, letter.reason());
          row.setString(2, letter.record());
          if (letter.position() != null) {
            row.setString(3, letter.position());
          }
          row.setLong(
              4,
              letter.rejectedAt().getEpochSecond() * 1_000_000
                  + letter.rejectedAt().getLong(java.time.temporal.ChronoField.MICRO_OF_SECOND));
          return true;
        }

        @Override
        public void close() throws IOException {
          lines.close();
        }
      };
    }
  }
}
