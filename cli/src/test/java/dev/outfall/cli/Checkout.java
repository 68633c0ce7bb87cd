package dev.outfall.cli;

import java.nio.file.Path;

/** Finds the project's files, in whichever folder the tests run. */
final class Checkout {
  private Checkout() {}

  static Path resolve(String path) {
    return Path.of(System.getProperty("outfall.checkout"), path);
  }
}
