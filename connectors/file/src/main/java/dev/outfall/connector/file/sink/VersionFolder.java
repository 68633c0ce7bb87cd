package dev.outfall.connector.file.sink;

import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One {@code v=N} folder, which comes into view and leaves it by a single rename. */
record VersionFolder(Location root, long number) {
  private static final Pattern NAME = Pattern.compile("v=([1-9]\\d{0,17})");
  private static final String DROPPED = ".dropped";

  static Optional<VersionFolder> named(Location root, String name) {
    Matcher version = NAME.matcher(name);
    return version.matches()
        ? Optional.of(new VersionFolder(root, Long.parseLong(version.group(1))))
        : Optional.empty();
  }

  /** Returns a folder's versions, the newest first. */
  static List<VersionFolder> all(Location root) throws IOException {
    return root.list().stream()
        .filter(Location.Entry::isFolder)
        .flatMap(entry -> named(root, entry.name()).stream())
        .sorted(Comparator.comparingLong(VersionFolder::number).reversed())
        .toList();
  }

  /** Frees the room of the versions that were dropped. */
  static void deleteDropped(Location root) throws IOException {
    Location hidden = root.resolve(FlowFolder.PARENT);
    for (Location.Entry entry : hidden.list()) {
      if (entry.name().endsWith(DROPPED)) {
        hidden.resolve(entry.name()).delete();
      }
    }
  }

  String name() {
    return "v=" + number;
  }

  Location location() {
    return root.resolve(name());
  }

  /** Returns a file in view that the manifest does not name, if there is one. */
  Optional<Location> foreignFile() throws IOException {
    // Read first: if another process drops the version meanwhile, the listing finds less, not more.
    Set<URI> own =
        VersionManifest.find(location()).stream()
            .flatMap(manifest -> manifest.files().stream())
            .map(file -> location().resolve(file.path()).uri())
            .collect(Collectors.toSet());
    return FileListing.all(location()).stream()
        .map(FileListing.DataFile::location)
        .filter(file -> !own.contains(file.uri()))
        .findFirst();
  }

  /** Takes the version out of view, for {@link #deleteDropped}. */
  void drop() throws IOException {
    try {
      location().moveTo(root.resolve(FlowFolder.PARENT).resolve(UUID.randomUUID() + DROPPED));
    } catch (NoSuchFileException e) {
      if (location().exists()) {
        throw e;
      }
    }
  }
}
