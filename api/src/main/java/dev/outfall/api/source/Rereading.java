package dev.outfall.api.source;

import java.io.Serializable;
import java.util.function.Consumer;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The ability of a source to decode a rejected record again, which {@code redrive} needs. */
public interface Rereading extends Source {
  /** Decodes the records that one task is given, one after another. */
  interface Rereader {
    /**
     * Returns a reader of the rows that a record gives now, without going back to the input, which
     * may be gone. It throws {@link BadRowException}, with the same position and context, if the
     * record is still bad or cannot be told exactly from what was kept.
     *
     * @param context what {@link BadRowException#context} gave, in this version or an earlier one
     */
    SplitReader open(String record, String position, @Nullable String context) throws Exception;
  }

  /** Makes a rereader, in a task. */
  interface Rereaders extends Serializable {
    Rereader create(Consumer<String> warnings) throws Exception;
  }

  /**
   * Prepares to decode with the source's present options. Runs on the driver.
   *
   * @param columns as in {@link FeedContext#columns}; a change event keeps the sequence that it had
   */
  Rereaders rereaders(StructType columns) throws Exception;
}
