package dev.outfall.formats.parquet;

import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Rows;
import dev.outfall.api.row.Values;
import dev.outfall.formats.encode.RowWriter;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.encode.UnencodableException;
import dev.outfall.formats.encode.Utf8Check;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.OutputFile;
import org.apache.spark.sql.types.StructType;

/** Writes one Parquet file, compressed with Snappy. It belongs to one thread. */
public final class ParquetRowWriter implements RowWriter {
  /** A row group waits on the heap until it is full, in every task at once. */
  private static final long ROW_GROUP_BYTES = 32L << 20;

  /**
   * A whole, durable file.
   *
   * @param footer holds each row group's statistics
   */
  public record Written(long rows, long bytes, ParquetMetadata footer) {}

  private final Utf8Check utf8;
  private final StreamOutputFile out;
  private final ParquetWriter<Values> writer;
  private long rows;

  /** Starts a file that holds the columns under their own names and types. */
  public ParquetRowWriter(Location file, Selection columns) throws IOException {
    this(file, columns, columns.columns());
  }

  /**
   * Starts a file that holds the columns as a table format wants them.
   *
   * @param stored one field for each chosen column, and at any depth one for each struct field, in
   *     the same order. Each gives the name in the file, perhaps a {@link ParquetSchema#FIELD_ID},
   *     and the type: the same, or a wider integer, float or decimal.
   */
  public ParquetRowWriter(Location file, Selection columns, StructType stored) throws IOException {
    utf8 = new Utf8Check(columns);
    RowWriteSupport support = new RowWriteSupport(columns, stored);
    out = new StreamOutputFile(file.create());
    try {
      writer =
          new Builder(out, support)
              .withConf(new Configuration(false))
              .withCompressionCodec(CompressionCodecName.SNAPPY)
              .withRowGroupSize(ROW_GROUP_BYTES)
              // By default sizes are looked at only every 100 to 10,000 rows, however large.
              .withMinRowCountForPageSizeCheck(1)
              .withMaxRowCountForPageSizeCheck(100)
              .build();
    } catch (IOException | RuntimeException e) {
      out.close();
      throw e;
    }
  }

  /** Adds a row. After an {@link UnencodableException} the file goes on without that row. */
  public void write(Values row) throws IOException, UnencodableException {
    utf8.check(row);
    writer.write(row);
    rows++;
  }

  @Override
  public long writeAll(Rows all) throws IOException {
    while (all.next()) {
      try {
        write(all.row());
      } catch (UnencodableException e) {
        all.reject(e.reason());
      }
    }
    return finish().rows();
  }

  /** Ends the file. */
  public Written finish() throws IOException {
    writer.close();
    return new Written(rows, out.getPos(), writer.getFooter());
  }

  /** Releases the file. Unless it was finished, it is unreadable and the caller deletes it. */
  @Override
  public void close() throws IOException {
    out.close();
  }

  private static final class Builder extends ParquetWriter.Builder<Values, Builder> {
    private final RowWriteSupport support;

    Builder(OutputFile file, RowWriteSupport support) {
      super(file);
      this.support = support;
    }

    @Override
    protected Builder self() {
      return this;
    }

    @Override
    @SuppressWarnings("deprecation") // Parquet deprecates this method, yet leaves it abstract.
    protected WriteSupport<Values> getWriteSupport(Configuration unused) {
      return support;
    }
  }
}
