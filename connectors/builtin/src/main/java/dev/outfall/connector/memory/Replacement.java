package dev.outfall.connector.memory;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Takes out of a table the rows whose keys a batch upserts or deletes. */
record Replacement(Keys keys, SegmentFiles files) {
  private record Place(int segment, long row) {}

  /** Holds the table's keys, which {@code max_rows} bounds, and none of the batch's. */
  List<Segment> remaining(List<Segment> table, List<Change> batch) throws IOException {
    Map<Object, Place> places = new HashMap<>();
    for (int i = 0; i < table.size(); i++) {
      int segment = i;
      keys.forEach(table.get(i), (key, row) -> places.put(key, new Place(segment, row)));
    }
    Map<Integer, Set<Long>> replaced = new HashMap<>();
    for (Change change : batch) {
      for (Segment touched :
          Stream.concat(change.deletedKeys().stream(), Stream.of(change.rows())).toList()) {
        keys.forEach(
            touched,
            (key, unused) -> {
              Place place = places.remove(key);
              if (place != null) {
                replaced.computeIfAbsent(place.segment(), i -> new HashSet<>()).add(place.row());
              }
            });
      }
    }
    List<Segment> remaining = new ArrayList<>();
    for (int i = 0; i < table.size(); i++) {
      Set<Long> rows = replaced.getOrDefault(i, Set.of());
      if (rows.isEmpty()) {
        remaining.add(table.get(i));
      } else if (rows.size() < table.get(i).rows()) {
        remaining.add(files.copyWithout(table.get(i), rows));
      }
    }
    return remaining;
  }
}
