package dev.outfall.connector.file.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.Slice;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Hands out all files as they are now. A position is the digest of a listing, so it keeps no state.
 */
record SnapshotFeed(FileSource source, String reading, FeedContext context) implements Feed {
  /**
   * A file that is younger may still be written to, or be written again within its clock's tick.
   */
  private static final Duration SETTLING = Duration.ofMillis(100);

  @Override
  public Optional<String> advance(@Nullable String from) throws IOException, InterruptedException {
    List<ListedFile> listing = list();
    String position = position(listing);
    if (position.equals(from)) {
      return Optional.empty();
    }
    Instant now = Instant.now();
    if (listing.stream()
        .anyMatch(file -> Duration.between(file.modified(), now).abs().compareTo(SETTLING) < 0)) {
      Thread.sleep(SETTLING.toMillis());
    }
    return Optional.of(position);
  }

  @Override
  public Slice read(@Nullable String from, String to) throws IOException {
    List<ListedFile> listing = list();
    if (!position(listing).equals(to)) {
      throw new IOException(source.tree().label() + " changed while it was being read");
    }
    List<FileVersion> files = new ArrayList<>();
    for (ListedFile file : listing) {
      if (file.size() > 0) {
        Location location = source.tree().locate(file);
        files.add(FileVersion.of(file, location).orElseThrow(() -> FileVersion.changed(location)));
      }
    }
    return files.isEmpty() ? new Slice.Splits(List.of()) : source.read(files, 0, context);
  }

  /** Taking a wrong path for an empty table would delete every row downstream. */
  private List<ListedFile> list() throws IOException {
    FileTree tree = source.tree();
    List<ListedFile> listing = tree.list();
    if (listing.isEmpty() && (tree.isGlob() || !tree.exists())) {
      throw new RefusedException(
          tree.label() + (tree.isGlob() ? " matches no file" : " does not exist"),
          "mend the path, which starts at the pipeline's folder if it is relative; an empty table"
              + " is an empty file or folder");
    }
    return listing;
  }

  private String position(List<ListedFile> listing) {
    MessageDigest digest = sha256();
    digest.update((reading + '\0' + context.columns().json()).getBytes(UTF_8));
    for (ListedFile file : listing) {
      digest.update(
          ("\0" + file.path() + '\0' + file.size() + '\0' + file.modified()).getBytes(UTF_8));
    }
    return HexFormat.of().formatHex(digest.digest(), 0, 16);
  }

  private static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Cannot find an algorithm that every JVM has", e);
    }
  }
}
