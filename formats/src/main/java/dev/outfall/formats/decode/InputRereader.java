package dev.outfall.formats.decode;

import dev.outfall.api.RefusedException;
import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.KeptRecord;
import dev.outfall.api.source.Rereading;
import java.io.IOException;
import java.io.Serializable;
import java.util.function.Consumer;

/** Decodes the rejected records of files in one format again. It can be sent to tasks. */
@FunctionalInterface
public interface InputRereader extends Serializable {
  /**
   * Fills in the row that reading the record's file would give for it, or returns false for none.
   *
   * @param input has the file's label and supplied values, but no bytes
   */
  boolean reread(
      KeptRecord kept, Input input, Columns columns, Consumer<String> warnings, RowBuilder row)
      throws IOException, BadRowException;

  /** Returns the rereader of one task. What would refuse a whole file rejects only the record. */
  default Rereading.Rereader forTask(Columns columns, Consumer<String> warnings) {
    return KeptRecord.rereader(
        (kept, row) -> {
          Input input = kept.part(KeptFolders.class).input(kept.position());
          try {
            Sample folders = new Sample();
            folders.addSupplied(input.supplied());
            columns.requireAll(folders.columns(), input.label());
            return reread(kept, input, columns, warnings, row);
          } catch (RefusedException e) {
            throw kept.reject(String.valueOf(e.getMessage()), e.hint().orElse(null));
          }
        });
  }
}
