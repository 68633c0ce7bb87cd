package dev.outfall.connector.delta;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What one commit does to a table's files.
 *
 * @param feed the change feed's files; without any, readers take the added and removed files for it
 */
record FileChanges(List<DataFile> added, List<DataFile> removed, List<DataFile> feed) {
  static final FileChanges NONE = adding(List.of());

  static FileChanges adding(List<DataFile> files) {
    return new FileChanges(files, List.of(), List.of());
  }

  /** Returns the files that the commit is the first to name. */
  List<DataFile> written() {
    return Stream.concat(added.stream(), feed.stream()).toList();
  }

  /** Gives the added files rising times, which keep their order through checkpoints. */
  FileChanges modifiedFrom(long time) {
    return new FileChanges(
        IntStream.range(0, added.size()).mapToObj(i -> added.get(i).modifiedAt(time + i)).toList(),
        removed,
        feed);
  }
}
