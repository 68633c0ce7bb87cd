package dev.outfall.connector.file.source;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SequenceWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The durable record of the files that each batch read.
 *
 * <p>{@code batch-N.jsonl} holds batch N, and {@code through-N.jsonl} all batches up to N. Each
 * starts with a line that gives the format's version, and for a batch how many files came before
 * it. Of two lines for one path, the later counts.
 */
final class FileIndex {
  private static final int VERSION = 1;
  private static final String EARLIER = "files_before";
  private static final int BATCHES_PER_COMPACTION = 32;
  private static final Pattern NAME = Pattern.compile("(batch|through)-(\\d+)\\.jsonl");
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * One file.
   *
   * @param touched whether this only notes a new time for a file that an earlier batch read
   */
  record Line(String path, long size, String modified, long crc32c, boolean touched) {
    static Line of(FileVersion version, boolean touched) {
      ListedFile file = version.file();
      return new Line(
          file.path(), file.size(), file.modified().toString(), version.crc32c(), touched);
    }

    FileVersion version() {
      return new FileVersion(new ListedFile(path, size, Instant.parse(modified)), crc32c);
    }
  }

  @FunctionalInterface
  private interface LineAction {
    void accept(Line line) throws IOException;
  }

  @FunctionalInterface
  private interface Content {
    void writeTo(LineAction out) throws IOException;
  }

  private final Location folder;

  FileIndex(Location folder) {
    this.folder = folder;
  }

  /** Records a batch, in place of any that was abandoned. All earlier ones are final. */
  void put(long batch, List<FileVersion> files, Collection<FileVersion> touched)
      throws IOException {
    long earlier = batch == 1 ? 0 : filesBefore(batch - 1) + files(batch - 2, batch - 1).size();
    if (batch % BATCHES_PER_COMPACTION == 0) {
      // The last final batch stays apart, since it is read again after a crash.
      compact(batch - 2);
    }
    write(
        batchFile(batch),
        Map.of("version", VERSION, EARLIER, earlier),
        out -> {
          for (FileVersion file : files) {
            out.accept(Line.of(file, false));
          }
          for (FileVersion file : touched) {
            out.accept(Line.of(file, true));
          }
        });
  }

  /** Returns the files of the batches after one and up to another, in order. */
  List<FileVersion> files(long after, long last) throws IOException {
    List<FileVersion> files = new ArrayList<>();
    readBatches(
        after,
        last,
        line -> {
          if (!line.touched()) {
            files.add(line.version());
          }
        });
    return files;
  }

  /** Returns how many files the batches before one have read. */
  long filesBefore(long batch) throws IOException {
    return read(batchFile(batch), line -> {}).path(EARLIER).asLong();
  }

  /** Returns what the batches up to one read at the given paths. */
  Map<String, FileVersion> find(Set<String> paths, long last) throws IOException {
    Map<String, FileVersion> found = new HashMap<>();
    LineAction collect =
        line -> {
          if (paths.contains(line.path())) {
            found.put(line.path(), line.version());
          }
        };
    long compacted = compactedThrough();
    if (compacted > last) {
      throw damaged(throughFile(compacted), "is ahead of the checkpoint");
    }
    readCompacted(compacted, collect);
    readBatches(compacted, last, collect);
    return found;
  }

  private void compact(long last) throws IOException {
    long compacted = compactedThrough();
    if (compacted < last) {
      Map<String, Line> recent = new LinkedHashMap<>();
      readBatches(compacted, last, line -> recent.put(line.path(), line));
      write(
          throughFile(last),
          Map.of("version", VERSION),
          out -> {
            readCompacted(
                compacted,
                line -> {
                  if (!recent.containsKey(line.path())) {
                    out.accept(line);
                  }
                });
            for (Line line : recent.values()) {
              out.accept(line);
            }
          });
    }
    for (Location.Entry entry : folder.list()) {
      Matcher name = NAME.matcher(entry.name());
      boolean stale =
          name.matches()
              ? Long.parseLong(name.group(2)) < (name.group(1).equals("batch") ? last + 1 : last)
              : entry.name().endsWith(".tmp");
      if (stale) {
        folder.resolve(entry.name()).delete();
      }
    }
  }

  private long compactedThrough() throws IOException {
    return folder.list().stream()
        .map(entry -> NAME.matcher(entry.name()))
        .filter(name -> name.matches() && name.group(1).equals("through"))
        .mapToLong(name -> Long.parseLong(name.group(2)))
        .max()
        .orElse(0);
  }

  private void readCompacted(long through, LineAction action) throws IOException {
    if (through > 0) {
      read(throughFile(through), action);
    }
  }

  private void readBatches(long after, long last, LineAction action) throws IOException {
    for (long batch = after + 1; batch <= last; batch++) {
      read(batchFile(batch), action);
    }
  }

  /** Passes on a file's lines, and returns its head. */
  private static JsonNode read(Location file, LineAction action) throws IOException {
    try (JsonParser json = JSON.createParser(file.open())) {
      JsonNode head = JSON.readTree(json);
      int version = head == null ? 0 : head.path("version").asInt();
      if (version > VERSION) {
        throw new RefusedException(
            file.label() + " was written by a newer release of Outfall", "upgrade Outfall");
      } else if (version < 1) {
        throw damaged(file, "is damaged");
      }
      MappingIterator<Line> lines = JSON.readValues(json, Line.class);
      while (lines.hasNextValue()) {
        action.accept(lines.nextValue());
      }
      return requireNonNull(head);
    } catch (NoSuchFileException e) {
      throw damaged(file, "is missing");
    } catch (JsonProcessingException e) {
      throw damaged(file, "is damaged");
    }
  }

  private static void write(Location file, Map<String, Number> head, Content content)
      throws IOException {
    Location draft = file.temporarySibling();
    ObjectWriter writer =
        JSON.writer()
            .without(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
            .withRootValueSeparator("\n");
    try (OutputStream out = draft.create();
        SequenceWriter lines =
            writer.without(JsonGenerator.Feature.AUTO_CLOSE_TARGET).writeValues(out)) {
      lines.write(head);
      content.writeTo(lines::write);
    } catch (IOException | RuntimeException e) {
      draft.delete();
      throw e;
    }
    draft.moveTo(file);
  }

  private Location batchFile(long batch) {
    return folder.resolve("batch-" + batch + ".jsonl");
  }

  private Location throughFile(long batch) {
    return folder.resolve("through-" + batch + ".jsonl");
  }

  private static RefusedException damaged(Location file, String fault) {
    return new RefusedException(
        "the index of the files read cannot be trusted: " + file.label() + " " + fault,
        "restore the pipeline's storage as a whole");
  }
}
