package dev.outfall.connector.file.source;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** The files that a path names: those below a folder, one file, or the matches of a glob. */
final class FileTree {
  private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");

  private final Location root;

  /** The path's parts below the root, of which the first has a wildcard. */
  private final List<String> globs;

  private FileTree(Location root, List<String> globs) {
    this.root = root;
    this.globs = globs;
  }

  static FileTree of(String path, Function<String, Location> locate) {
    Matcher wildcard = WILDCARD.matcher(path);
    if (!wildcard.find()) {
      return new FileTree(locate.apply(path), List.of());
    }
    int start = path.lastIndexOf('/', wildcard.start()) + 1;
    return new FileTree(
        locate.apply(start == 0 ? "." : path.substring(0, start)),
        List.of(StringUtils.split(path.substring(start), '/')));
  }

  String label() {
    if (globs.isEmpty()) {
      return root.label();
    }
    String folder = root.label();
    return (folder.isEmpty() || folder.equals(".") ? "" : folder + "/") + String.join("/", globs);
  }

  /** Tells whether the path exists, as far as its first wildcard. */
  boolean exists() throws IOException {
    return root.exists();
  }

  boolean isGlob() {
    return !globs.isEmpty();
  }

  /** Tells whether a listing could reach a location, or what is below it. */
  boolean covers(Location location) {
    URI below = root.uri().relativize(location.uri());
    if (below.isAbsolute()) {
      return false;
    }
    String[] parts = StringUtils.split(below.getPath(), '/');
    int patterns = globs.contains("**") ? globs.indexOf("**") : globs.size();
    return IntStream.range(0, parts.length)
        .allMatch(
            i ->
                i < patterns
                    ? matcher(globs.get(i), List.of()).test(parts[i])
                    : !isHidden(parts[i]));
  }

  Location locate(ListedFile file) {
    return locate(file.path());
  }

  private Location locate(String path) {
    return path.isEmpty() ? root : root.resolve(path);
  }

  /** Lists the files in source order. */
  List<ListedFile> list() throws IOException {
    // A file can match a glob with ** in several ways, and change between two of them.
    Map<String, ListedFile> found = new HashMap<>();
    Optional<Location.Entry> top = root.stat();
    if (top.isPresent()) {
      visit("", top.get(), 0, found);
    }
    return found.values().stream().sorted(ListedFile.ORDER).toList();
  }

  private void visit(String path, Location.Entry entry, int matched, Map<String, ListedFile> found)
      throws IOException {
    boolean complete = matched == globs.size();
    boolean anyDepth = !complete && globs.get(matched).equals("**");
    if (anyDepth) {
      visit(path, entry, matched + 1, found);
    }
    if (!entry.isFolder()) {
      if (complete) {
        found.put(path, ListedFile.of(path, entry));
      }
      return;
    }
    List<Location.Entry> children = locate(path).list();
    boolean all = complete || anyDepth;
    Predicate<String> wanted =
        all ? name -> !isHidden(name) : matcher(globs.get(matched), children);
    for (Location.Entry child : children) {
      if (wanted.test(child.name())) {
        String below = path.isEmpty() ? child.name() : path + "/" + child.name();
        visit(below, child, all ? matched : matched + 1, found);
      }
    }
  }

  /** A name such as "sales [old].csv" means itself, if there is such a file. */
  private static Predicate<String> matcher(String glob, List<Location.Entry> children) {
    if (children.stream().anyMatch(child -> child.name().equals(glob))) {
      return glob::equals;
    }
    try {
      PathMatcher matcher = FileSystems.getDefault().getPathMatcher("glob:" + glob);
      return name -> (isHidden(glob) || !isHidden(name)) && matcher.matches(Path.of(name));
    } catch (PatternSyntaxException e) {
      throw new RefusedException(
          "'" + glob + "' in the path is neither a file nor a valid glob",
          "close each [ and { before the next /",
          e);
    }
  }

  private static boolean isHidden(String name) {
    return name.startsWith(".") || name.startsWith("_");
  }
}
