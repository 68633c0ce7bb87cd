package dev.outfall.connector.file.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.OutageException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.sink.FlowId;
import dev.outfall.formats.journal.Journal;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * One flow's hidden folder in the target, with its commit records and staged files.
 *
 * <p>A record is added only once the files of the one before are in view, so only the latest can be
 * unfinished. A staged file's name starts with the number of the record that it is meant for; once
 * that record is finished, a file that is still there lost its chance and can be deleted.
 */
final class FlowFolder {
  static final String PARENT = "_outfall";

  // The ending keeps a flow that is named "json" from matching *.json.
  private static final String ENDING = ".flow";
  private static final int MAX_KEY_LENGTH = 200;

  private final Location root;
  private final String name;
  private final Location folder;
  private final Journal<Commit> journal;

  FlowFolder(Location root, FlowId flow) {
    this(root, shortened(flow.key()) + ENDING);
  }

  private FlowFolder(Location root, String name) {
    this.root = root;
    this.name = name;
    folder = root.resolve(PARENT).resolve(name);
    journal = new Journal<>(folder, Commit.class, Commit.VERSION);
  }

  /** Returns the folders of all the flows that have written to a target. */
  static List<FlowFolder> all(Location root) throws IOException {
    return root.resolve(PARENT).list().stream()
        .filter(entry -> entry.name().endsWith(ENDING))
        .map(entry -> new FlowFolder(root, entry.name()))
        .toList();
  }

  private static String shortened(String key) {
    return key.length() <= MAX_KEY_LENGTH
        ? key
        : key.substring(0, MAX_KEY_LENGTH) + "~" + UUID.nameUUIDFromBytes(key.getBytes(UTF_8));
  }

  Attempt newAttempt(long record) {
    return new Attempt(folder, record, UUID.randomUUID());
  }

  String name() {
    return name;
  }

  Location location() {
    return folder;
  }

  Optional<Journal.Entry<Commit>> latest() throws IOException {
    return journal.latest();
  }

  /** Finishes the latest commit, and returns it. */
  Optional<Journal.Entry<Commit>> recover() throws IOException {
    Optional<Journal.Entry<Commit>> latest = latest();
    if (latest.isPresent()) {
      finish(latest.get().number(), latest.get().content());
    }
    return latest;
  }

  /** Commits after a finished record, unless another writer did, and brings the files into view. */
  void commit(long after, Commit commit) throws IOException {
    // From here on, a staged file that is missing counts as moved.
    if (!names().containsAll(commit.moves().stream().map(Commit.Move::staged).toList())) {
      throw new OutageException(
          "staged files vanished from " + folder.label(),
          "check that no other run writes this flow, and that nothing cleans that folder");
    }
    if (!journal.append(after, commit)) {
      throw new OutageException("another writer committed to " + folder.label() + " first", null);
    }
    finish(after + 1, commit);
  }

  void discard(Attempt attempt) throws IOException {
    delete(attempt::staged);
  }

  private void finish(long number, Commit commit) throws IOException {
    Set<String> waiting = names();
    for (Commit.Move move : commit.moves()) {
      if (waiting.contains(move.staged())) {
        Location staged = folder.resolve(move.staged());
        try {
          staged.moveTo(root.resolve(move.target()));
        } catch (NoSuchFileException e) {
          // Either another process moved it, or a consumer removed the target's new folder.
          if (staged.exists()) {
            throw e;
          }
        }
      }
    }
    delete(file -> Attempt.isStagedUpTo(number, file));
  }

  private void delete(Predicate<String> test) throws IOException {
    for (String file : names()) {
      if (test.test(file)) {
        folder.resolve(file).delete();
      }
    }
  }

  private Set<String> names() throws IOException {
    return folder.list().stream().map(Location.Entry::name).collect(Collectors.toSet());
  }
}
