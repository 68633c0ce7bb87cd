package dev.outfall.api.connector;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * A file or folder, usable on the driver and in tasks. Every change is durable when its method
 * returns, and makes the folders that it needs.
 */
public interface Location extends Serializable {
  /** What a listing says about a file or folder. */
  record Entry(String name, boolean isFolder, long size, Instant modified) {}

  /** Returns a location below this one; the path's parts are separated by "/". */
  Location resolve(String path);

  Location parent();

  URI uri();

  /** Tells a disk from an object store, where a folder exists only while it holds something. */
  default boolean isLocal() {
    return "file".equals(uri().getScheme());
  }

  /**
   * Returns the path as a user would write it: from the pipeline's folder where it can be, so that
   * it stays the same when the project moves.
   */
  String label();

  /** Describes this file or folder, if it exists. */
  Optional<Entry> stat() throws IOException;

  /** Lists a folder's direct entries by name; a missing folder has none. */
  List<Entry> list() throws IOException;

  /**
   * Opens a file, unbuffered. Skipping is cheap.
   *
   * @throws NoSuchFileException if it is missing
   */
  InputStream open() throws IOException;

  /** Starts a file, buffered. Readers can see it half-written; it is durable once closed. */
  OutputStream create() throws IOException;

  /**
   * Moves this file or folder, replacing a file. A file appears in one step. An object store moves
   * a folder file by file, and can keep the old name beside the new after a crash: moving again
   * finishes the work.
   */
  void moveTo(Location target) throws IOException;

  /**
   * Gives this file a new name in one step, unless that name is taken: of any number of racing
   * processes, one wins. The old name is gone either way.
   */
  boolean moveIfAbsent(Location target) throws IOException;

  /** Deletes a file, or a folder with all that it holds. A missing one is no error. */
  void delete() throws IOException;

  default boolean exists() throws IOException {
    return stat().isPresent();
  }

  default byte[] readAll() throws IOException {
    try (InputStream in = open()) {
      return in.readAllBytes();
    }
  }

  /** Writes a whole file, so that a reader sees the old content or the new. */
  default void replace(byte[] content) throws IOException {
    draft(content).moveTo(this);
  }

  /** Writes a whole file in one step, unless it exists. */
  default boolean createIfAbsent(byte[] content) throws IOException {
    return draft(content).moveIfAbsent(this);
  }

  /** Returns an unused, hidden name beside this one. */
  default Location temporarySibling() {
    return parent().resolve("." + UUID.randomUUID() + ".tmp");
  }

  private Location draft(byte[] content) throws IOException {
    Location draft = temporarySibling();
    try (OutputStream out = draft.create()) {
      out.write(content);
    } catch (IOException e) {
      draft.delete();
      throw e;
    }
    return draft;
  }
}
