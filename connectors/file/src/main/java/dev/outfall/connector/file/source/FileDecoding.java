package dev.outfall.connector.file.source;

import dev.outfall.api.source.Slice;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.InputRereader;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.types.StructType;

/** Turns the files of one format into columns and rows. It runs on the driver. */
interface FileDecoding {
  /** Returns the columns that are in the files themselves. */
  StructType infer(List<ListedFile> files) throws IOException;

  /**
   * Returns the files' rows, in order.
   *
   * @param earlier how many files the flow has read before these
   */
  Slice read(List<FileVersion> files, long earlier, Columns columns, Consumer<String> warnings)
      throws IOException;

  /** Returns what decodes the records that were rejected in such files again. */
  InputRereader rereader();
}
