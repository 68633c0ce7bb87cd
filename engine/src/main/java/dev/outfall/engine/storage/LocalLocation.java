package dev.outfall.engine.storage;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A location on a local disk. Files and the folders that name them are synced. */
public final class LocalLocation implements Location {
  private static final Pattern SCHEME = Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]+):/.*");

  // Paths are not serializable.
  private final String base;
  private final String absolute;

  private LocalLocation(Path base, Path path) {
    this.base = base.toAbsolutePath().normalize().toString();
    this.absolute = base.resolve(path).toAbsolutePath().normalize().toString();
  }

  /** Returns a location that is labelled with its absolute path. */
  public static Location of(Path path) {
    Path absolute = path.toAbsolutePath();
    return new LocalLocation(requireNonNull(absolute.getRoot()), absolute);
  }

  /** Finds a path that a user wrote, starting at the pipeline's folder. */
  public static Location locate(Path folder, String written) {
    if (written.startsWith("~/")) {
      throw new RefusedException("a path cannot start with ~", "write ${HOME} in its place");
    }
    Matcher scheme = SCHEME.matcher(written);
    if (scheme.matches() && !scheme.group(1).equalsIgnoreCase("file")) {
      throw new RefusedException(
          "cannot use a path on '" + scheme.group(1) + ":'",
          "give a path on a local disk, or an address such as s3://bucket/folder");
    }
    try {
      Path path = Path.of(scheme.matches() ? written.replaceFirst("^[^/]*/+", "/") : written);
      return path.isAbsolute() && !path.normalize().startsWith(folder)
          ? of(path)
          : new LocalLocation(folder, path);
    } catch (InvalidPathException e) {
      throw new RefusedException("cannot use the path: " + e.getReason(), null, e);
    }
  }

  @Override
  public Location resolve(String path) {
    return new LocalLocation(Path.of(base), path().resolve(path));
  }

  @Override
  public Location parent() {
    return resolve("..");
  }

  @Override
  public URI uri() {
    // Path.toUri() looks at the disk, and ends a folder with "/" only once it exists.
    return URI.create(path().toUri().toString().replaceFirst("(?<=[^/])/$", ""));
  }

  @Override
  public String label() {
    Path folder = Path.of(base);
    if (folder.getNameCount() == 0) {
      return absolute;
    }
    return path().equals(folder) ? "." : folder.relativize(path()).toString();
  }

  @Override
  public Optional<Entry> stat() throws IOException {
    return stat(path());
  }

  private static Optional<Entry> stat(Path path) throws IOException {
    try {
      BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
      return Optional.of(
          new Entry(
              String.valueOf(path.getFileName()),
              file.isDirectory(),
              file.size(),
              file.lastModifiedTime().toInstant()));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public List<Entry> list() throws IOException {
    List<Entry> entries = new ArrayList<>();
    try (DirectoryStream<Path> children = Files.newDirectoryStream(path())) {
      for (Path child : children) {
        stat(child).ifPresent(entries::add);
      }
    } catch (NoSuchFileException e) {
      return List.of();
    }
    entries.sort(Comparator.comparing(Entry::name));
    return entries;
  }

  @Override
  public InputStream open() throws IOException {
    return Files.newInputStream(path());
  }

  @Override
  public OutputStream create() throws IOException {
    return SyncedFiles.create(path());
  }

  @Override
  public void moveTo(Location target) throws IOException {
    SyncedFiles.move(path(), Path.of(target.uri()));
  }

  @Override
  public boolean moveIfAbsent(Location target) throws IOException {
    return SyncedFiles.moveIfAbsent(path(), Path.of(target.uri()));
  }

  @Override
  public void delete() throws IOException {
    SyncedFiles.delete(path());
  }

  private Path path() {
    return Path.of(absolute);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LocalLocation location && absolute.equals(location.absolute);
  }

  @Override
  public int hashCode() {
    return absolute.hashCode();
  }

  @Override
  public String toString() {
    return label();
  }
}
