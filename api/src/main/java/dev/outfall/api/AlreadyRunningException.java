package dev.outfall.api;

/** Another run holds the pipeline's storage. */
public final class AlreadyRunningException extends OutfallException {
  public AlreadyRunningException(String message) {
    super(
        message, "wait for that run to end, or stop it; 'outfall status' shows its progress", null);
  }
}
