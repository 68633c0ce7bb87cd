package dev.outfall.testkit;

import dev.outfall.testkit.server.Programs;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.opentest4j.TestAbortedException;

/** Keeps this user from changing anything in a folder, until it is closed. */
public final class ReadOnlyFolder implements Closeable {
  /** Permissions do not bind root, but the immutable attribute does. */
  private static final boolean IS_ROOT = "root".equals(System.getProperty("user.name"));

  private final Path folder;

  /** Creates the folder if it is missing. Where root may not set attributes, skips the test. */
  public ReadOnlyFolder(Path folder) throws IOException {
    this.folder = Files.createDirectories(folder);
    try {
      change(IS_ROOT ? "+i" : "u-w");
    } catch (AssertionError | IOException e) {
      throw new TestAbortedException("cannot make a folder read-only here", e);
    }
  }

  @Override
  public void close() throws IOException {
    change(IS_ROOT ? "-i" : "u+w");
  }

  private void change(String how) throws IOException {
    try {
      Programs.run(List.of(IS_ROOT ? "chattr" : "chmod", "-R", how, folder.toString()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while changing " + folder);
    }
  }
}
