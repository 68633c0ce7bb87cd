package dev.outfall.engine.outbox;

/** How much is sealed but not yet delivered, or how much may be. */
public record Backlog(long batches, long rows, long bytes) {
  public boolean reaches(Backlog limit) {
    return batches >= limit.batches || rows >= limit.rows || bytes >= limit.bytes;
  }
}
