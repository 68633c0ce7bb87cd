package dev.outfall.connector.file.source;

import dev.outfall.api.row.Kind;
import dev.outfall.formats.decode.BadValueException;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.Notation;
import dev.outfall.formats.decode.TextDecoder;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;

/**
 * The values that {@code key=value} folders give the rows of one Parquet scan.
 *
 * @param files the scan's files, which all have the same keys
 * @param place the index of a row's file among them
 */
record FolderColumns(FileTree tree, List<ListedFile> files, Column place, ZoneId zone) {
  Set<String> keys() {
    return files.get(0).folderValues().keySet();
  }

  Column value(String key, StructField column, Columns.Basis basis) {
    TextDecoder decoder = basis.decoder(column.dataType(), Notation.standard(zone));
    String[] texts = new String[files.size()];
    for (int i = 0; i < texts.length; i++) {
      Optional<String> text = files.get(i).folderValues().getOrDefault(key, Optional.empty());
      try {
        if (text.isPresent()) {
          // Spark's cast would round a value that does not fit.
          decoder.check(text.get());
          texts[i] = text.get();
        }
      } catch (BadValueException e) {
        throw e.in(column.name()).toRefusal(tree.locate(files.get(i)).label());
      }
    }
    Column text = functions.get(functions.lit(texts), place);
    return Kind.of(column.dataType()) == Kind.BINARY
        ? functions.unbase64(text)
        : text.cast(column.dataType());
  }
}
