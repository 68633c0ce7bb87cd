package dev.outfall.engine.storage;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/** Changes to local files that survive a power cut once they return. */
public final class SyncedFiles {
  private SyncedFiles() {}

  public static OutputStream create(Path file) throws IOException {
    makeFolders(folderOf(file));
    FileOutputStream stream = new FileOutputStream(file.toFile());
    return new BufferedOutputStream(stream, 1 << 16) {
      private boolean closed;

      @Override
      public void close() throws IOException {
        if (closed) {
          return;
        }
        closed = true;
        try (stream) {
          flush();
          stream.getFD().sync();
        }
        sync(folderOf(file));
      }
    };
  }

  public static void move(Path file, Path target) throws IOException {
    makeFolders(folderOf(target));
    Files.move(file, target, StandardCopyOption.ATOMIC_MOVE);
    sync(folderOf(target));
  }

  /** Uses a hard link, since a rename would replace a rival's file. */
  public static boolean moveIfAbsent(Path file, Path target) throws IOException {
    makeFolders(folderOf(target));
    boolean moved = true;
    try {
      Files.createLink(target, file);
    } catch (FileAlreadyExistsException e) {
      moved = false;
    }
    // The loser syncs too: it is about to rely on the winner's file.
    sync(folderOf(target));
    Files.deleteIfExists(file);
    return moved;
  }

  public static void makeFolders(Path folder) throws IOException {
    if (Files.isDirectory(folder)) {
      return;
    }
    makeFolders(folderOf(folder));
    try {
      Files.createDirectories(folder);
    } catch (FileAlreadyExistsException e) {
      throw new NotDirectoryException(folder.toString());
    }
    sync(folderOf(folder));
  }

  static void delete(Path path) throws IOException {
    if (deleteTree(path)) {
      sync(folderOf(path));
    }
  }

  private static boolean deleteTree(Path path) throws IOException {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      try (DirectoryStream<Path> children = Files.newDirectoryStream(path)) {
        for (Path child : children) {
          deleteTree(child);
        }
      } catch (NoSuchFileException e) {
        return false;
      }
    }
    return Files.deleteIfExists(path);
  }

  private static void sync(Path folder) throws IOException {
    try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }

  private static Path folderOf(Path file) {
    return requireNonNull(file.toAbsolutePath().getParent());
  }
}
