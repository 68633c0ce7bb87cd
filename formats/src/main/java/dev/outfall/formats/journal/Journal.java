package dev.outfall.formats.journal;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Numbered records in a folder, of which the highest counts. Of any writers that append after the
 * same record, one wins, however long the others stall. Other files in the folder are left alone.
 *
 * <p>Old records are pruned, so a free name does not prove that a number was never used. A writer
 * therefore writes a draft, then checks that it is still up to date, then gives the draft its name;
 * and pruning deletes drafts before records. A stale writer fails the check or loses its draft.
 *
 * @param <T> a Java record, stored as JSON
 */
public final class Journal<T> {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern RECORD = Pattern.compile("(\\d{18})\\.commit");
  private static final Pattern DRAFT = Pattern.compile("(\\d{18})-.*\\.draft");

  /** More than one, so that a listing made while another process commits still shows a record. */
  private static final int KEPT = 4;

  /** A record and its number, counted from 1. */
  public record Entry<T>(long number, T content) {}

  private record Stored(int version, Object content) {}

  private final Location folder;
  private final Class<T> type;
  private final int version;

  /**
   * Opens a journal, touching nothing.
   *
   * @param version of the content's format; a record with a higher one is refused
   */
  public Journal(Location folder, Class<T> type, int version) {
    this.folder = folder;
    this.type = type;
    this.version = version;
  }

  public Optional<Entry<T>> latest() throws IOException {
    long number = latestNumber();
    while (number > 0) {
      try {
        return Optional.of(new Entry<>(number, read(record(number))));
      } catch (NoSuchFileException pruned) {
        long missing = number;
        number = latestNumber();
        if (number == missing) {
          throw pruned;
        }
      }
    }
    return Optional.empty();
  }

  /**
   * Adds a record, unless another was added since. After a throw it may have been added.
   *
   * @param after the number of the record that the writer found, or 0 if it found none
   */
  public boolean append(long after, T content) throws IOException {
    long number = after + 1;
    Location draft = folder.resolve(digits(number) + "-" + UUID.randomUUID() + ".draft");
    try (OutputStream out = draft.create()) {
      out.write(JSON.writeValueAsBytes(new Stored(version, content)));
    }
    if (latestNumber() != after) {
      draft.delete();
      return false;
    }
    try {
      if (!draft.moveIfAbsent(record(number))) {
        return false;
      }
    } catch (NoSuchFileException draftPruned) {
      return false;
    }
    List<Location.Entry> files = folder.list();
    deleteUpTo(number, DRAFT, files);
    deleteUpTo(number - KEPT, RECORD, files);
    return true;
  }

  private T read(Location record) throws IOException {
    try {
      JsonNode stored = JSON.readTree(record.readAll());
      if (stored.required("version").asInt() > version) {
        throw new RefusedException(
            record.label() + " was written by a newer version of Outfall", "upgrade Outfall");
      }
      return JSON.treeToValue(stored.required("content"), type);
    } catch (JacksonException | IllegalArgumentException e) {
      throw new RefusedException(
          "the commit record " + record.label() + " is damaged", "restore it from a backup", e);
    }
  }

  private long latestNumber() throws IOException {
    return folder.list().stream().mapToLong(file -> number(RECORD, file)).max().orElse(0);
  }

  private void deleteUpTo(long last, Pattern kind, List<Location.Entry> files) throws IOException {
    for (Location.Entry file : files) {
      long number = number(kind, file);
      if (number > 0 && number <= last) {
        folder.resolve(file.name()).delete();
      }
    }
  }

  private static long number(Pattern kind, Location.Entry file) {
    Matcher name = kind.matcher(file.name());
    return name.matches() ? Long.parseLong(name.group(1)) : 0;
  }

  private Location record(long number) {
    return folder.resolve(digits(number) + ".commit");
  }

  private static String digits(long number) {
    return String.format(Locale.ROOT, "%018d", number);
  }
}
