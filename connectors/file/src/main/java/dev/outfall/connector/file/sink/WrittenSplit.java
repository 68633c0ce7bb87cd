package dev.outfall.connector.file.sink;

import dev.outfall.api.source.Split;
import dev.outfall.api.source.SplitReader;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.Input;
import dev.outfall.formats.decode.InputReader;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.sql.types.StructType;

/** Reads one JSON, CSV or Avro file back. */
record WrittenSplit(FileListing.DataFile file, InputReader format, StructType columns)
    implements Split {
  @Override
  public long size() {
    return file.size();
  }

  @Override
  public SplitReader open(Consumer<String> warnings) throws IOException {
    Map<String, Optional<String>> supplied = new HashMap<>();
    file.partition().forEach((column, value) -> supplied.put(column, Optional.ofNullable(value)));
    return format.open(
        new Input(file.location().label(), file.location().open(), supplied),
        new Columns(columns, Columns.Basis.READ_BACK),
        warnings);
  }
}
