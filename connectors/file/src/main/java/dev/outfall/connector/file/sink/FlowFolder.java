package dev.outfall.connector.file.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.OutageException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.sink.FlowId;
import dev.outfall.formats.journal.Journal;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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

  private static final Pattern STAGED = Pattern.compile("(\\d{1,18})_.*\\.staged");
  private static final int MAX_KEY_LENGTH = 200;

  private final Location root;
  private final Location folder;
  private final Journal<Commit> journal;

  FlowFolder(Location root, FlowId flow) {
    String key = flow.key();
    if (key.length() > MAX_KEY_LENGTH) {
      key = key.substring(0, MAX_KEY_LENGTH) + "~" + UUID.nameUUIDFromBytes(key.getBytes(UTF_8));
    }
    this.root = root;
    // The ending keeps a flow that is named "json" from matching *.json.
    folder = root.resolve(PARENT).resolve(key + ".flow");
    journal = new Journal<>(folder, Commit.class, Commit.VERSION);
  }

  /** Returns what starts the names of one attempt's staged files. */
  static String newAttempt(long record) {
    return record + "_" + UUID.randomUUID() + "_";
  }

  static String stagedName(String attempt, UUID file) {
    return attempt + file + ".staged";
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

  void discard(String attempt) throws IOException {
    delete(name -> name.startsWith(attempt));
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
    delete(
        name -> {
          Matcher staged = STAGED.matcher(name);
          return staged.matches() && Long.parseLong(staged.group(1)) <= number;
        });
  }

  private void delete(Predicate<String> test) throws IOException {
    for (String name : names()) {
      if (test.test(name)) {
        folder.resolve(name).delete();
      }
    }
  }

  private Set<String> names() throws IOException {
    return folder.list().stream().map(Location.Entry::name).collect(Collectors.toSet());
  }
}
