package dev.outfall.testkit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.Identifiers;
import dev.outfall.api.connector.Location;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.Rereading;
import dev.outfall.api.source.Slice;
import dev.outfall.api.source.Split;
import dev.outfall.api.source.SplitReader;
import dev.outfall.engine.plan.PlannedSource;
import dev.outfall.engine.spark.ReadObserver;
import dev.outfall.engine.spark.SliceRows;
import dev.outfall.engine.storage.LocalLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/** The first source of a pipeline as it is declared now, to read and reread without a flow. */
public final class DeclaredSource {
  /** Tasks run in this JVM, but on copies of what they are sent. */
  private static final Map<UUID, List<BadRowException>> REJECTED = new ConcurrentHashMap<>();

  /**
   * What came of reading.
   *
   * @param rows as JSON, with each top-level STRING in hex, since it may not be UTF-8
   */
  public record Reading(List<String> rows, List<BadRowException> bad) {
    public List<String> reasons() {
      return bad.stream().map(BadRowException::reason).toList();
    }
  }

  private final PlannedSource planned;
  private final Path folder;

  public DeclaredSource(TestPipeline pipeline) throws IOException {
    this.planned = pipeline.engine().validate().sources().get(0);
    this.folder = pipeline.folder();
  }

  /** Reads the first batch. */
  public Reading read() throws Exception {
    Location state = LocalLocation.of(Files.createTempDirectory(folder, "state"));
    try (Feed feed = planned.source().open(new Once(planned.columns(), state))) {
      return collect(feed.read(null, feed.advance(null).orElseThrow()));
    }
  }

  public Reading reread(List<BadRowException> letters) throws Exception {
    List<List<String>> kept =
        letters.stream()
            .map(bad -> List.of(bad.record(), bad.position(), bad.context().orElseThrow()))
            .toList();
    return collect(
        new Slice.Splits(
            List.of(
                new Letters(((Rereading) planned.source()).rereaders(planned.columns()), kept))));
  }

  /**
   * Checks that rereading gives the rows and bad rows that reading the input gives.
   *
   * @param before must have rejected every record
   */
  public Reading assertRereadsAsItReads(Reading before) throws Exception {
    assertThat(before.rows()).isEmpty();
    Reading direct = read();
    Reading again = reread(before.bad());
    assertThat(again.rows()).isNotEmpty().containsExactlyInAnyOrderElementsOf(direct.rows());
    assertThat(again.bad())
        .map(bad -> bad.position() + bad.reason())
        .containsExactlyInAnyOrderElementsOf(
            direct.bad().stream().map(bad -> bad.position() + bad.reason()).toList());
    return again;
  }

  private Reading collect(Slice slice) {
    UUID id = UUID.randomUUID();
    List<BadRowException> bad = new CopyOnWriteArrayList<>();
    REJECTED.put(id, bad);
    try {
      SparkSession spark = SharedSpark.session();
      String[] exact =
          Arrays.stream(planned.columns().fields())
              .map(
                  column ->
                      column.dataType() instanceof StringType
                          ? "hex(" + Identifiers.quote(column.name()) + ")"
                          : Identifiers.quote(column.name()))
              .toArray(String[]::new);
      List<Row> rows =
          SliceRows.of(spark, slice, planned.columns(), part -> new Rejections(id))
              .frame(spark, planned.columns())
              .selectExpr(exact)
              .collectAsList();
      return new Reading(rows.stream().map(Row::json).toList(), bad);
    } finally {
      REJECTED.remove(id);
    }
  }

  private record Once(StructType columns, Location state) implements FeedContext {
    @Override
    public boolean continuous() {
      return false;
    }

    @Override
    public void warn(String message) {}
  }

  private record Rejections(UUID id) implements ReadObserver.Part {
    @Override
    public void reject(BadRowException bad) {
      requireNonNull(REJECTED.get(id)).add(bad);
    }

    @Override
    public void warn(String message) {}

    @Override
    public void finish(long rows) {}
  }

  /** Gives all letters to one rereader, as a task does. */
  private record Letters(Rereading.Rereaders rereaders, List<List<String>> kept) implements Split {
    @Override
    public long size() {
      return kept.size();
    }

    @Override
    public SplitReader open(Consumer<String> warnings) throws Exception {
      Rereading.Rereader rereader = rereaders.create(warnings);
      Iterator<List<String>> letters = kept.iterator();
      return new SplitReader() {
        @Override
        public boolean next(RowBuilder row) throws Exception {
          while (letters.hasNext()) {
            List<String> letter = letters.next();
            try (SplitReader one = rereader.open(letter.get(0), letter.get(1), letter.get(2))) {
              if (one.next(row)) {
                return true;
              }
            }
          }
          return false;
        }

        @Override
        public void close() {}
      };
    }
  }
}
