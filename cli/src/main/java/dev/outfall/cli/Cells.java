package dev.outfall.cli;

import dev.outfall.engine.status.RefreshWay;
import dev.outfall.engine.status.Status;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Spells a table's row: counts with separators, and a dash for what is not known. */
final class Cells {
  private Cells() {}

  static List<String> of(@Nullable Object... values) {
    return Arrays.stream(values)
        .map(
            value ->
                value == null
                    ? "-"
                    : value instanceof Long count
                        ? String.format(Locale.ROOT, "%,d", count)
                        : value.toString())
        .toList();
  }

  static @Nullable RefreshWay way(Status.@Nullable RefreshStatus refresh) {
    return refresh == null ? null : new RefreshWay(refresh.incremental(), refresh.reason());
  }
}
