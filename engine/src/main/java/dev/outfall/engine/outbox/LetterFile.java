package dev.outfall.engine.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.outfall.api.connector.Location;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.Records;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A finished file of dead letters: a heading, and then one letter to a line. It never changes. A
 * redrive retires it with a marker, since receipts, replays and streams may still need it.
 */
public record LetterFile(FlowFolder flow, String name) implements Serializable {
  private static final Pattern NAME =
      Pattern.compile("(\\d+)-(query|sink)-(\\d+)(?:-(\\d+))?\\.jsonl");
  private static final String RETIRED = ".retired";

  /** Where on its way a row was rejected. */
  public enum Stage {
    SOURCE,
    EXPECTATION,
    SINK,
    /**
     * The destination would not take it back in a repair. It counts as missing, and not as a
     * letter.
     */
    REPAIR
  }

  /**
   * What the letters of one file share.
   *
   * @param input which of the flow's inputs a source's records are from
   * @param columns those of the rows, as Spark's JSON; a source's records have none
   * @param asOf the batch in which they first came
   */
  public record Heading(Stage stage, int input, @Nullable String columns, long asOf)
      implements Serializable {
    public static Heading ofRecords(int input, long asOf) {
      return new Heading(Stage.SOURCE, input, null, asOf);
    }

    public static Heading ofRows(Stage stage, StructType columns, long asOf) {
      return new Heading(stage, 0, columns.json(), asOf);
    }

    public StructType schema() {
      return (StructType) DataType.fromJson(requireNonNull(columns));
    }
  }

  /** Names one of the files that were written while a batch was computed. */
  static LetterFile ofQuery(FlowFolder flow, long batch, int number) {
    return new LetterFile(flow, batch + "-query-" + number + ".jsonl");
  }

  /** Names what one attempt on a shard added to the letters of the attempts before it. */
  public static LetterFile ofShard(FlowFolder flow, long batch, int shard, int round) {
    return new LetterFile(flow, batch + "-sink-" + shard + "-" + round + ".jsonl");
  }

  /** Returns all the files of a flow, in the order of their letters. */
  public static List<LetterFile> all(FlowFolder flow) throws IOException {
    return list(flow, true);
  }

  /** Returns those that no redrive has retired. */
  public static List<LetterFile> standing(FlowFolder flow) throws IOException {
    return list(flow, false);
  }

  private static List<LetterFile> list(FlowFolder flow, boolean retiredToo) throws IOException {
    Set<String> names =
        flow.deadLetters().list().stream().map(Location.Entry::name).collect(Collectors.toSet());
    return names.stream()
        .filter(
            name -> NAME.matcher(name).matches() && (retiredToo || !names.contains(name + RETIRED)))
        .map(name -> new LetterFile(flow, name))
        .sorted(
            Comparator.comparingLong(LetterFile::batch)
                .thenComparing(file -> file.part(2))
                .thenComparingLong(file -> Long.parseLong(file.part(3)))
                .thenComparing(LetterFile::name))
        .toList();
  }

  /** Returns those of some files that are from these stages, and not retired. */
  public static List<LetterFile> at(List<LetterFile> files, Stage... stages) throws IOException {
    List<LetterFile> chosen = new ArrayList<>();
    for (LetterFile file : files) {
      if (!file.isRetired() && List.of(stages).contains(file.heading().stage())) {
        chosen.add(file);
      }
    }
    return chosen;
  }

  /**
   * Reads the letters of a shard.
   *
   * @return the first round that has none
   */
  public static int readShard(
      FlowFolder flow, long batch, int shard, Consumer<DeadLetter.ShardRow> rows)
      throws IOException {
    int round = 0;
    for (; ofShard(flow, batch, shard, round).location().exists(); round++) {
      ofShard(flow, batch, shard, round)
          .open()
          .drain(letter -> rows.accept(requireNonNull(letter.row())));
    }
    return round;
  }

  public Location location() {
    return flow.deadLetters().resolve(name);
  }

  public long batch() {
    return Long.parseLong(name.substring(0, name.indexOf('-')));
  }

  public long size() {
    try {
      return location().stat().map(Location.Entry::size).orElse(0L);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Heading heading() throws IOException {
    try (BufferedReader lines = lines()) {
      return Records.decode(
          location(), Objects.requireNonNullElse(lines.readLine(), ""), Heading.class);
    }
  }

  /** Returns how many letters some files hold. */
  public static long count(List<LetterFile> files) throws IOException {
    long count = 0;
    for (LetterFile file : files) {
      try (BufferedReader lines = file.lines()) {
        count += lines.lines().count() - 1;
      }
    }
    return count;
  }

  public Reading<DeadLetter> open() throws IOException {
    BufferedReader lines = lines();
    Iterator<String> letters = lines.lines().skip(1).iterator();
    return new Reading<>() {
      @Override
      public @Nullable DeadLetter next() throws IOException {
        return letters.hasNext()
            ? Records.decode(location(), letters.next(), DeadLetter.class)
            : null;
      }

      @Override
      public void close() throws IOException {
        lines.close();
      }
    };
  }

  private boolean isRetired() throws IOException {
    return marker().exists();
  }

  void retire() throws IOException {
    if (!isRetired()) {
      marker().create().close();
    }
  }

  private Location marker() {
    return flow.deadLetters().resolve(name + RETIRED);
  }

  private BufferedReader lines() throws IOException {
    return new BufferedReader(new InputStreamReader(location().open(), UTF_8));
  }

  private String part(int group) {
    return NAME.matcher(name).replaceFirst("$" + group);
  }
}
