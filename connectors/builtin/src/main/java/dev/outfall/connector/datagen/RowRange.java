package dev.outfall.connector.datagen;

import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.Split;
import dev.outfall.api.source.SplitReader;
import java.util.function.Consumer;

/** The rows numbered from {@code first} up to, but not including, {@code end}. */
record RowRange(RowGenerator generator, long first, long end, long size) implements Split {
  @Override
  public SplitReader open(Consumer<String> warnings) {
    return new SplitReader() {
      private long number = first;

      @Override
      public boolean next(RowBuilder row) {
        if (number == end) {
          return false;
        }
        generator.fill(row, number++);
        return true;
      }

      @Override
      public void close() {}
    };
  }
}
