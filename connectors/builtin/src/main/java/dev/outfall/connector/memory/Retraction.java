package dev.outfall.connector.memory;

import dev.outfall.api.source.SplitReader;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.Format;
import dev.outfall.formats.decode.Input;
import dev.outfall.formats.retract.Retractions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.types.StructType;

/** Takes one equal row out of a table for each of a batch's deletes. */
record Retraction(StructType columns, SegmentFiles files) {
  List<Segment> remaining(List<Segment> table, List<Change> batch) throws Exception {
    Retractions retractions = new Retractions(columns);
    for (Change change : batch) {
      for (Segment deletes : change.deletedKeys()) {
        try (SplitReader rows = read(deletes)) {
          retractions.addAll(rows);
        }
      }
    }
    List<Segment> remaining = new ArrayList<>();
    for (Segment segment : table) {
      Set<Long> claimed = new HashSet<>();
      try (SplitReader rows = read(segment)) {
        retractions.claimAmong(rows, (place, ordinal) -> claimed.add(place));
      }
      if (claimed.isEmpty()) {
        remaining.add(segment);
      } else if (claimed.size() < segment.rows()) {
        remaining.add(files.copyWithout(segment, claimed));
      }
    }
    return remaining;
  }

  private SplitReader read(Segment segment) throws IOException {
    Input lines =
        new Input(files.folder().resolve(segment.file()).label(), segment.open(files.folder()));
    return Format.json().open(lines, new Columns(columns, Columns.Basis.READ_BACK), warning -> {});
  }
}
