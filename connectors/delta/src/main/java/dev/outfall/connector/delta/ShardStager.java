package dev.outfall.connector.delta;

import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Rows;
import dev.outfall.api.sink.Stager;
import dev.outfall.formats.encode.UnencodableException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.types.StructType;

/**
 * Writes a shard's rows as data files, and its deletes as files of their keys.
 *
 * @param key the columns by which a delete finds its row
 */
record ShardStager(Location root, TableDefinition table, StructType columns, List<String> key)
    implements Stager {
  @Override
  public String stage(int shard, Rows rows) throws IOException {
    try (TableWriter data = new TableWriter(root, table, columns, FileRole.DATA);
        TableWriter keys = new TableWriter(root, table.withOnly(key), columns, FileRole.KEYS)) {
      while (rows.next()) {
        try {
          (rows.isDelete() ? keys : data).write(rows.row());
        } catch (UnencodableException e) {
          rows.reject(e.reason());
        }
      }
      List<DataFile> files = new ArrayList<>(data.finish());
      files.addAll(keys.finish());
      return DataFile.describe(files);
    }
  }
}
