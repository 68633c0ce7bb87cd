package dev.outfall.campaign;

/** A fault did not fire, or a process did not do what it must. It fails the campaign. */
final class UnmetException extends RuntimeException {
  UnmetException(String message) {
    super(message);
  }
}
