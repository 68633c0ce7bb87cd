package dev.outfall.api.run;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a destination compares with what was delivered to it. If it neither agrees nor differs,
 * {@link #detail} says why.
 */
public interface SinkVerdict {
  String name();

  boolean agrees();

  boolean differs();

  /** Counts the rows that it should hold. */
  long expected();

  /** Counts the delivered rows that are not there; null if that cannot be told. */
  @Nullable Long missing();

  /** Counts the rows that are there and were not delivered; null if that cannot be told. */
  @Nullable Long unexpected();

  /** Returns a few of the missing rows, as JSON. */
  List<String> missingRows();

  List<String> unexpectedRows();

  @Nullable String detail();
}
