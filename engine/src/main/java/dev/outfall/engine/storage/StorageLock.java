package dev.outfall.engine.storage;

import dev.outfall.api.AlreadyRunningException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** An operating system lock, which ends with its process however that ends. */
final class StorageLock {
  /** Closing any channel of a file drops the whole process's lock on it, so never open a second. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private StorageLock() {}

  static Closeable take(Path folder) throws IOException {
    SyncedFiles.makeFolders(folder);
    Path file = folder.toRealPath().resolve("lock");
    if (HELD.add(file)) {
      boolean locked = false;
      try {
        FileChannel channel =
            FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        locked = channel.tryLock() != null;
        if (locked) {
          return () -> {
            channel.close();
            HELD.remove(file);
          };
        }
        channel.close();
      } finally {
        if (!locked) {
          HELD.remove(file);
        }
      }
    }
    throw taken(folder.toString());
  }

  static AlreadyRunningException taken(String storage) {
    return new AlreadyRunningException("the pipeline is already running on the storage " + storage);
  }
}
