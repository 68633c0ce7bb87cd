package dev.outfall.formats.parquet;

import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.util.List;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.FileMetaData;

/** Makes one Parquet file of several, by copying their row groups. */
public final class ParquetFileJoin {
  private ParquetFileJoin() {}

  /** Joins one or more files of one schema, in their order. */
  public static void join(List<Location> parts, Location target) throws IOException {
    FileMetaData common;
    try (ParquetFileReader first = open(parts.get(0))) {
      common = first.getFileMetaData();
    }
    try (StreamOutputFile out = new StreamOutputFile(target.create());
        ParquetFileWriter whole =
            new ParquetFileWriter(
                out,
                common.getSchema(),
                ParquetFileWriter.Mode.CREATE,
                /* rowGroupSize= */ 0,
                /* maxPaddingSize= */ 0,
                /* encryptionProperties= */ null,
                ParquetProperties.builder().build())) {
      whole.start();
      for (Location file : parts) {
        try (ParquetFileReader part = open(file)) {
          part.appendTo(whole);
        }
      }
      whole.end(common.getKeyValueMetaData());
    }
  }

  private static ParquetFileReader open(Location file) throws IOException {
    return ParquetFileReader.open(new LocationInputFile(file));
  }
}
