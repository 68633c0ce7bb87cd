package dev.outfall.connector.file.source;

import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.NoSuchFileException;
import java.util.Optional;
import java.util.zip.CRC32C;

/** A file with the checksum of what it held. */
record FileVersion(ListedFile file, long crc32c) implements Serializable {
  /** Reads all of a file, or returns nothing if it is no longer as it was listed. */
  static Optional<FileVersion> of(ListedFile file, Location location) throws IOException {
    CRC32C checksum = new CRC32C();
    try (InputStream in = location.open()) {
      byte[] buffer = new byte[(int) Math.min(1 << 16, file.size() + 1)];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        checksum.update(buffer, 0, count);
      }
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
    return location
        .stat()
        .filter(entry -> ListedFile.of(file.path(), entry).equals(file))
        .map(entry -> new FileVersion(file, checksum.getValue()));
  }

  /**
   * Checks that a file still holds this content, reading it only if its time has changed.
   *
   * @return this version with the file's present time
   * @throws IOException if it does not, so that the engine asks for a new batch
   */
  FileVersion require(Location location) throws IOException {
    Optional<ListedFile> now = location.stat().map(entry -> ListedFile.of(file.path(), entry));
    if (now.isEmpty() || now.get().size() != file.size()) {
      throw changed(location);
    }
    return now.get().equals(file)
        ? this
        : of(now.get(), location)
            .filter(version -> version.crc32c == crc32c)
            .orElseThrow(() -> changed(location));
  }

  static IOException changed(Location location) {
    return new IOException(location.label() + " was changed or removed while it was being read");
  }
}
