package dev.outfall.connector.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Bytes;
import dev.outfall.api.row.Rows;
import dev.outfall.formats.encode.JsonRowEncoder;
import dev.outfall.formats.encode.LineWriter;
import dev.outfall.formats.encode.RowEncoder;
import dev.outfall.formats.encode.RowWriter;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.encode.UnencodableException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Serializable;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.StructType;

/**
 * Writes the files of one commit. Their names say which commit of which flow they are for, so that
 * a file that may yet be committed can be told from one that never will be.
 *
 * @param commit counts the flow's commits, this one included
 */
record SegmentFiles(Location folder, String flow, long commit) implements Serializable {
  private static final Pattern NAME = Pattern.compile("([^_]+)_(\\d{1,18})_[^_]+\\.jsonl");

  Change writeAppend(StructType columns, Rows rows) throws IOException {
    String file = newName();
    try (RowWriter writer =
        LineWriter.of(folder.resolve(file), new JsonRowEncoder(Selection.all(columns)))) {
      return new Change(new Segment(file, 0, writer.writeAll(rows)), List.of());
    }
  }

  Change writeUpsert(Selection key, Rows rows) throws IOException {
    RowEncoder wholeRow = new JsonRowEncoder(Selection.all(key.row()));
    RowEncoder onlyKey = new JsonRowEncoder(key);
    String rowFile = newName();
    String keyFile = newName();
    long upserted = 0;
    long deleted = 0;
    try (OutputStream upserts = folder.resolve(rowFile).create();
        OutputStream deletes = folder.resolve(keyFile).create()) {
      while (rows.next()) {
        try {
          if (rows.isDelete()) {
            writeLine(deletes, onlyKey.encode(rows.row()));
            deleted++;
          } else {
            writeLine(upserts, wholeRow.encode(rows.row()));
            upserted++;
          }
        } catch (UnencodableException e) {
          // A key that cannot be written is not in the table, so deleting it changes nothing.
          if (!rows.isDelete()) {
            rows.reject(e.reason());
          }
        }
      }
    }
    return new Change(new Segment(rowFile, 0, upserted), List.of(new Segment(keyFile, 0, deleted)));
  }

  /** Copies a segment, but for the rows with these numbers. */
  Segment copyWithout(Segment segment, Set<Long> rows) throws IOException {
    String file = newName();
    try (BufferedReader in =
            new BufferedReader(new InputStreamReader(segment.open(folder), UTF_8));
        Writer out = new OutputStreamWriter(folder.resolve(file).create(), UTF_8)) {
      long row = 0;
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        if (!rows.contains(row++)) {
          out.append(line).append('\n');
        }
      }
    }
    return new Segment(file, 0, segment.rows() - rows.size());
  }

  /**
   * Returns the same rows in segments that each hold over twice as many as the next, and that are
   * mostly not dropped. So a table has few files, and a commit rewrites little.
   */
  List<Segment> compact(List<Segment> segments) throws IOException {
    List<Segment> compacted = new ArrayList<>();
    int end = segments.size();
    while (end > 0) {
      int start = end - 1;
      long rows = segments.get(start).rows();
      while (start > 0 && segments.get(start - 1).rows() <= 2 * rows) {
        rows += segments.get(--start).rows();
      }
      Segment first = segments.get(start);
      boolean keep = start == end - 1 && first.skipped() <= rows;
      compacted.add(0, keep ? first : merge(segments.subList(start, end), rows));
      end = start;
    }
    return compacted;
  }

  /** Deletes the files that neither this table nor any later one can hold. */
  static void prune(Location folder, Table table) throws IOException {
    Set<String> used = table.segments().stream().map(Segment::file).collect(Collectors.toSet());
    for (Location.Entry file : folder.list()) {
      Matcher name = NAME.matcher(file.name());
      if (name.matches()
          && !used.contains(file.name())
          && table.flows().keySet().stream()
              .filter(flow -> tag(flow).equals(name.group(1)))
              .anyMatch(flow -> Long.parseLong(name.group(2)) <= table.commits(flow))) {
        folder.resolve(file.name()).delete();
      }
    }
  }

  private Segment merge(List<Segment> segments, long rows) throws IOException {
    String file = newName();
    try (OutputStream out = folder.resolve(file).create()) {
      for (Segment segment : segments) {
        try (InputStream in = segment.open(folder)) {
          in.transferTo(out);
        }
      }
    }
    return new Segment(file, 0, rows);
  }

  private static void writeLine(OutputStream out, Bytes line) throws IOException {
    out.write(line.array(), line.offset(), line.length());
    out.write('\n');
  }

  private String newName() {
    return tag(flow) + "_" + commit + "_" + UUID.randomUUID() + ".jsonl";
  }

  /** A flow's key can be too long for a file's name. */
  private static String tag(String flow) {
    return UUID.nameUUIDFromBytes(flow.getBytes(UTF_8)).toString();
  }
}
