package dev.outfall.campaign;

import dev.outfall.engine.fault.Failure;
import dev.outfall.testkit.server.Programs;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A folder with a tmpfs of its own, so that it can be filled without harm to anything else. */
final class Disk implements AutoCloseable {
  private static final String ROOMY = "size=25%";
  private static final int PAGE = 4096;

  private final Path folder;
  private final Thread unmountAtExit = new Thread(() -> Failure.outside(this::unmount));

  private Disk(Path folder) {
    this.folder = folder;
  }

  /** Mounts a disk on a folder, unless the machine does not allow that. */
  static Optional<Disk> mount(Path folder) throws IOException, InterruptedException {
    if (!Child.succeeds("mount", "-t", "tmpfs", "-o", ROOMY, "tmpfs", folder.toString())) {
      return Optional.empty();
    }
    Disk disk = new Disk(folder);
    Runtime.getRuntime().addShutdownHook(disk.unmountAtExit);
    return Optional.of(disk);
  }

  /** Shrinks the disk to what it holds and a few pages, so that a write can also fail halfway. */
  void fill(int sparePages) throws IOException, InterruptedException {
    FileStore store = Files.getFileStore(folder);
    long used = store.getTotalSpace() - store.getUnallocatedSpace();
    // This is refused if the files have just grown, and the caller repeats it anyway.
    boolean unused =
        Child.succeeds(
            "mount",
            "-o",
            "remount,size=" + (used + PAGE * (long) sparePages + 1),
            folder.toString());
  }

  void makeRoom() throws IOException, InterruptedException {
    Programs.run(List.of("mount", "-o", "remount," + ROOMY, folder.toString()));
  }

  @Override
  public void close() throws IOException, InterruptedException {
    Runtime.getRuntime().removeShutdownHook(unmountAtExit);
    unmount();
  }

  private void unmount() throws IOException, InterruptedException {
    Programs.run(List.of("umount", "--lazy", folder.toString()));
  }
}
