package dev.outfall.engine.letters;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.Slice;
import dev.outfall.api.source.Split;
import dev.outfall.engine.outbox.LetterFile;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.storage.FlowFolder;
import dev.outfall.engine.storage.Storage;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Follows the dead letters of other flows. A position is a JSON object that gives, by a flow's
 * generation, the last batch whose letters were read.
 */
final class DeadLetterFeed implements Feed {
  private static final Duration LOOK_EVERY = Duration.ofMillis(500);
  private static final int MOST_BATCHES = 1_000;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Storage storage;
  private final Set<FlowFolder> leftOut;
  private final boolean continuous;

  /** By generation, a delivered batch up to which it has found every letter. */
  private final Map<Long, Long> searched = new HashMap<>();

  /**
   * The hashes of the sources' records that were passed on, since each flow of a source rejects the
   * same ones.
   */
  private @Nullable Set<Long> seen;

  private long nextLook = System.nanoTime();

  DeadLetterFeed(Storage storage, Set<FlowFolder> leftOut, boolean continuous) {
    this.storage = storage;
    this.leftOut = leftOut;
    this.continuous = continuous;
  }

  @Override
  public Optional<String> advance(@Nullable String from) throws IOException {
    if (continuous && System.nanoTime() - nextLook < 0) {
      return Optional.empty();
    }
    nextLook = System.nanoTime() + LOOK_EVERY.toNanos();
    Map<Long, Long> position = parse(from);
    for (Map.Entry<Long, FlowFolder> flow : flows().entrySet()) {
      long generation = flow.getKey();
      long delivered = Outbox.cursor(flow.getValue()).batch();
      if (!leftOut.contains(flow.getValue())
          && delivered > searched.getOrDefault(generation, -1L)) {
        List<Long> batches =
            between(flow.getValue(), position.getOrDefault(generation, -1L), delivered).stream()
                .map(LetterFile::batch)
                .distinct()
                .limit(MOST_BATCHES)
                .toList();
        if (batches.isEmpty()) {
          searched.put(generation, delivered);
        } else {
          position.put(generation, batches.get(batches.size() - 1));
        }
      }
    }
    return position.equals(parse(from))
        ? Optional.empty()
        : Optional.of(JSON.writeValueAsString(position));
  }

  @Override
  public Slice read(@Nullable String from, String to) throws IOException {
    List<Split> splits = new ArrayList<>();
    for (LetterFile file : between(from, to)) {
      BitSet repeats = new BitSet();
      if (file.heading().stage() == LetterFile.Stage.SOURCE) {
        repeats = remember(file, seenUpTo(from));
      }
      splits.add(new DeadLetterTable.Rows(file, repeats));
    }
    return new Slice.Splits(splits);
  }

  private Set<Long> seenUpTo(@Nullable String position) throws IOException {
    if (seen == null) {
      Set<Long> earlier = new HashSet<>();
      for (LetterFile file : between(null, position)) {
        if (file.heading().stage() == LetterFile.Stage.SOURCE) {
          remember(file, earlier);
        }
      }
      seen = earlier;
    }
    return seen;
  }

  /** Returns the numbers of the letters that were known already. */
  private static BitSet remember(LetterFile file, Set<Long> known) throws IOException {
    BitSet repeats = new BitSet();
    AtomicInteger number = new AtomicInteger();
    file.open()
        .drain(
            letter -> {
              byte[] identity =
                  String.join("\0", letter.origin(), letter.position(), letter.record())
                      .getBytes(UTF_8);
              repeats.set(
                  number.getAndIncrement(),
                  !known.add(UUID.nameUUIDFromBytes(identity).getLeastSignificantBits()));
            });
    return repeats;
  }

  private List<LetterFile> between(@Nullable String from, @Nullable String to) throws IOException {
    Map<Long, Long> first = parse(from);
    Map<Long, Long> last = parse(to);
    List<LetterFile> files = new ArrayList<>();
    for (Map.Entry<Long, FlowFolder> flow : flows().entrySet()) {
      files.addAll(
          between(
              flow.getValue(),
              first.getOrDefault(flow.getKey(), -1L),
              last.getOrDefault(flow.getKey(), -1L)));
    }
    return files;
  }

  private static List<LetterFile> between(FlowFolder flow, long after, long upTo)
      throws IOException {
    return after >= upTo
        ? List.of()
        : LetterFile.all(flow).stream()
            .filter(file -> file.batch() > after && file.batch() <= upTo)
            .toList();
  }

  /**
   * Returns, by generation, the flows that have letters and have delivered a batch, which fixes
   * their generation.
   */
  private Map<Long, FlowFolder> flows() throws IOException {
    Map<Long, FlowFolder> flows = new LinkedHashMap<>();
    for (FlowFolder flow : storage.flows()) {
      if (flow.deadLetters().exists() && Outbox.cursor(flow).batch() >= 0) {
        flow.record().ifPresent(record -> flows.put(record.generation(), flow));
      }
    }
    return flows;
  }

  private static Map<Long, Long> parse(@Nullable String position) throws IOException {
    return position == null
        ? new TreeMap<>()
        : JSON.readValue(position, new TypeReference<TreeMap<Long, Long>>() {});
  }
}
