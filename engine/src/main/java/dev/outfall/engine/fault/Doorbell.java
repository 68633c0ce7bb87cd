package dev.outfall.engine.fault;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Lets the threads of one sink wait for each other's progress, or for the end of the run. */
public final class Doorbell {
  /** Tells the waiting threads that something has changed. */
  public synchronized void ring() {
    notifyAll();
  }

  /** Waits until a condition holds or the time is up, and tells whether it holds. */
  public synchronized boolean await(Duration longest, BooleanSupplier condition)
      throws InterruptedException {
    long deadline = System.nanoTime() + longest.toNanos();
    while (!condition.getAsBoolean()) {
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        return false;
      }
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    return true;
  }
}
