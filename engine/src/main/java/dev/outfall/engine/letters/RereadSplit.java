package dev.outfall.engine.letters;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.Rereading;
import dev.outfall.api.source.Split;
import dev.outfall.api.source.SplitReader;
import dev.outfall.engine.outbox.DeadLetter;
import dev.outfall.engine.outbox.LetterFile;
import dev.outfall.engine.outbox.Reading;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A file of a source's dead letters, decoded as the source is now declared. */
public record RereadSplit(LetterFile file, Rereading.Rereaders rereaders) implements Split {
  @Override
  public long size() {
    return file.size();
  }

  @Override
  public SplitReader open(Consumer<String> warnings) throws Exception {
    Rereading.Rereader rereader = rereaders.create(warnings);
    Reading<DeadLetter> letters = file.open();
    return new SplitReader() {
      private @Nullable SplitReader record;

      @Override
      public boolean next(RowBuilder row) throws Exception {
        while (record == null || !record.next(row)) {
          closeRecord();
          DeadLetter letter = letters.next();
          if (letter == null) {
            return false;
          }
          record = rereader.open(letter.record(), requireNonNull(letter.position()), letter.data());
        }
        return true;
      }

      private void closeRecord() throws Exception {
        SplitReader open = record;
        record = null;
        if (open != null) {
          open.close();
        }
      }

      @Override
      public void close() throws Exception {
        try (letters) {
          closeRecord();
        }
      }
    };
  }
}
