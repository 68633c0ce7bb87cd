package dev.outfall.connector.file.source;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Sorts a listing into the files that are new, read and changed. It remembers what the index says
 * of the listed files only, so the heap does not grow with the files that were read and removed.
 */
final class FileLedger {
  private final FileTree tree;
  private final FileIndex index;

  /** For each path that was looked up, what was read there, if anything. */
  private final Map<String, Optional<FileVersion>> known = new HashMap<>();

  /** Files whose time alone has changed, to be noted with the next batch. */
  private final Map<String, FileVersion> touched = new HashMap<>();

  private Set<ListedFile> changed = Set.of();
  private long batch;

  /** Starts with the batches up to the given one. */
  FileLedger(FileTree tree, FileIndex index, long batch) {
    this.tree = tree;
    this.index = index;
    this.batch = batch;
  }

  long batch() {
    return batch;
  }

  /** Returns the files that were never read and are not empty, and notes those that changed. */
  List<ListedFile> review(List<ListedFile> listing) throws IOException {
    lookUp(listing);
    List<ListedFile> unread = new ArrayList<>();
    Set<ListedFile> nowChanged = new LinkedHashSet<>();
    for (ListedFile file : listing) {
      Optional<FileVersion> read = requireNonNull(known.get(file.path()));
      if (read.isEmpty()) {
        if (file.size() > 0) {
          unread.add(file);
        }
      } else if (hasChanged(read.get(), file)) {
        nowChanged.add(file);
      }
    }
    changed = nowChanged;
    return unread;
  }

  /** Returns the files of the last review that no longer hold what was read. */
  Set<ListedFile> changed() {
    return changed;
  }

  /** Records the next batch, and returns its number. */
  long add(List<FileVersion> files) throws IOException {
    index.put(batch + 1, files, touched.values());
    touched.clear();
    files.forEach(version -> known.put(version.file().path(), Optional.of(version)));
    return ++batch;
  }

  private void lookUp(List<ListedFile> listing) throws IOException {
    Set<String> paths =
        listing.stream().map(ListedFile::path).collect(Collectors.toCollection(HashSet::new));
    known.keySet().retainAll(paths);
    paths.removeIf(known::containsKey);
    if (!paths.isEmpty()) {
      Map<String, FileVersion> found = index.find(paths, batch);
      paths.forEach(path -> known.put(path, Optional.ofNullable(found.get(path))));
    }
  }

  private boolean hasChanged(FileVersion read, ListedFile file) throws IOException {
    if (read.file().equals(file)) {
      return false;
    }
    if (read.file().size() != file.size() || changed.contains(file)) {
      return true;
    }
    Optional<FileVersion> now = FileVersion.of(file, tree.locate(file));
    if (now.isPresent() && now.get().crc32c() == read.crc32c()) {
      known.put(file.path(), now);
      touched.put(file.path(), now.get());
      return false;
    }
    // A file that is changing this moment is judged by a later listing.
    return now.isPresent();
  }
}
