package dev.outfall.engine.outbox;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Values;
import dev.outfall.engine.storage.Records;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a shard by number. Going forward, or back within a block, is cheap. */
public final class ShardReader implements Closeable {
  private final Location file;
  private final long storedSize;
  private final BinaryValues values;
  private @Nullable DataInputStream in;
  private byte[] compressed = new byte[0];
  private byte[] block = new byte[0];
  private int[] starts = new int[0];
  private long firstInBlock;
  private long endOfBlock;

  public ShardReader(Location folder, ShardFile shard, StructType columns) {
    this.file = folder.resolve(shard.name());
    this.storedSize = shard.bytes();
    this.values = new BinaryValues(columns);
    if (!shard.encoding().equals(ShardWriter.ENCODING)) {
      throw new RefusedException(
          file.label() + " has the encoding " + shard.encoding() + ", which a newer Outfall wrote",
          "run the pipeline with that version or a later one");
    }
  }

  /** Returns a view of a row, good until the next call. */
  public Values row(long ordinal) throws IOException {
    int start = start(ordinal);
    return values.at(block, start);
  }

  /** Returns a copy of a row's bytes. */
  public byte[] copy(long ordinal) throws IOException {
    int start = start(ordinal);
    return Arrays.copyOfRange(
        block, start, start + ByteBuffer.wrap(block).getInt(start - Integer.BYTES));
  }

  private int start(long ordinal) throws IOException {
    if (ordinal < firstInBlock || ordinal >= endOfBlock) {
      try {
        load(ordinal);
      } catch (NoSuchFileException | EOFException | LZ4Exception e) {
        throw Records.damaged(file, "the shard is missing or cut short");
      }
    }
    return starts[(int) (ordinal - firstInBlock)];
  }

  private void load(long ordinal) throws IOException {
    if (in == null || ordinal < firstInBlock) {
      close();
      in = new DataInputStream(new BufferedInputStream(file.open(), 64));
      endOfBlock = 0;
    }
    while (true) {
      int rows = in.readInt();
      int rawSize = in.readInt();
      int size = in.readInt();
      int checksum = in.readInt();
      // LZ4 shrinks nothing by more than 255 times, so a damaged header cannot exhaust the heap.
      if (rows <= 0 || size <= 0 || size > storedSize || rows > rawSize || rawSize > 256L * size) {
        throw Records.damaged(file, "a block's header is wrong");
      }
      firstInBlock = endOfBlock;
      endOfBlock += rows;
      if (ordinal < endOfBlock) {
        compressed = compressed.length < size ? new byte[size] : compressed;
        in.readFully(compressed, 0, size);
        unpack(rows, rawSize, size, checksum);
        return;
      }
      in.skipNBytes(size);
    }
  }

  private void unpack(int rows, int rawSize, int size, int checksum) {
    if (ShardWriter.checksum(compressed, size) != checksum) {
      throw Records.damaged(file, "a block's checksum is wrong");
    }
    block = block.length < rawSize ? new byte[rawSize] : block;
    starts = starts.length < rows ? new int[rows] : starts;
    int unpacked =
        LZ4Factory.fastestInstance().safeDecompressor().decompress(compressed, 0, size, block, 0);
    ByteBuffer sizes = ByteBuffer.wrap(block);
    int position = 0;
    int row = 0;
    for (; row < rows && position < unpacked; row++) {
      starts[row] = position + Integer.BYTES;
      position = starts[row] + sizes.getInt(position);
    }
    if (row != rows || position != unpacked) {
      throw Records.damaged(file, "a block's header is wrong");
    }
  }

  @Override
  public void close() throws IOException {
    if (in != null) {
      in.close();
    }
  }
}
