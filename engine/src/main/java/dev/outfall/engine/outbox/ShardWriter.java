package dev.outfall.engine.outbox;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.zip.CRC32C;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to shard files. A file is a series of blocks. A block is four big-endian ints (rows,
 * raw size, compressed size, CRC32C of the compressed bytes) and LZ4 data, which holds each row's
 * size as an int, and then the row.
 */
public final class ShardWriter implements Closeable {
  static final String ENCODING = "spark-rows-lz4/1";
  private static final int BLOCK_SIZE = 256 << 10;

  /** Bounds a destination's transaction, and lets one large input file go out on several lanes. */
  private static final long SHARD_SIZE = 128 << 20;

  /**
   * Every later step holds a few copies of a row, so one that is sealed must not be much larger.
   */
  private static final int LARGEST_ROW = 64 << 20;

  private final Location folder;
  private final BinaryValues values;
  private final RowHasher hasher;
  private final LZ4Compressor compressor = LZ4Factory.fastestInstance().fastCompressor();
  private ByteBuffer block = ByteBuffer.allocate(BLOCK_SIZE);
  private byte[] compressed = new byte[0];
  private int rowsInBlock;
  private final List<ShardFile> files = new ArrayList<>();
  private @Nullable OpenShard open;

  /** The file that is being written. */
  private final class OpenShard {
    final String name = UUID.randomUUID() + ".rows";
    final DataOutputStream out;
    long rows;
    long deletes;
    long growth;
    long rawSize;
    long digest;

    OpenShard() throws IOException {
      out = new DataOutputStream(folder.resolve(name).create());
    }
  }

  public ShardWriter(Location folder, StructType columns) {
    this.folder = folder;
    this.values = new BinaryValues(columns);
    this.hasher = new RowHasher(columns);
  }

  /** Writes all the rows, in order, to as many synced files as they need. */
  public List<ShardFile> write(EncodedRows rows) throws IOException {
    try (this) {
      while (rows.next()) {
        add(rows);
      }
      return finish();
    }
  }

  /** Writes a shard with no rows. */
  public ShardFile writeEmpty() throws IOException {
    open = new OpenShard();
    return finish().get(0);
  }

  /** Writes a cursor's current row. */
  void add(EncodedRows rows) throws IOException {
    OpenShard shard = open == null ? new OpenShard() : open;
    open = shard;
    Role role = rows.role();
    long hash = buffer(rows, shard.out);
    int sign = role == Role.PUT ? 1 : role == Role.STALE ? 0 : -1;
    shard.digest += sign * hash;
    shard.growth += sign;
    if (role == Role.REPLACED) {
      block.position(block.position() - Integer.BYTES - rows.size());
      rowsInBlock--;
      return;
    }
    if (role != Role.PUT && shard.deletes++ != shard.rows) {
      throw new AssertionError("Cannot write a delete after other rows");
    }
    shard.rawSize += rows.size();
    shard.rows++;
    if (shard.rawSize >= SHARD_SIZE) {
      finish();
    }
  }

  /** Ends and syncs the open file, and returns all that were written. */
  List<ShardFile> finish() throws IOException {
    OpenShard shard = open;
    if (shard != null) {
      flush(shard.out);
      close();
      files.add(
          new ShardFile(
              shard.name,
              ENCODING,
              shard.rows,
              shard.deletes,
              shard.out.size(),
              shard.growth,
              shard.digest));
    }
    return files;
  }

  /** Lets go of a file that was not finished, which stays a leftover of its batch. */
  @Override
  public void close() throws IOException {
    OpenShard shard = open;
    open = null;
    if (shard != null) {
      shard.out.close();
    }
  }

  private long buffer(EncodedRows rows, DataOutputStream out) throws IOException {
    int size = rows.size();
    if (size > LARGEST_ROW) {
      throw new RefusedException(
          "a row takes " + size + " bytes, over the limit of 64 MB",
          "nothing is lost: shorten or filter out such rows in the query, and run again");
    }
    if (block.remaining() < Integer.BYTES + size) {
      flush(out);
      if (block.capacity() < Integer.BYTES + size) {
        block = ByteBuffer.allocate(Integer.BYTES + size);
      }
    }
    int start = block.putInt(size).position();
    rows.copyTo(bytes(), start);
    block.position(start + size);
    rowsInBlock++;
    return hasher.hash(values.at(bytes(), start));
  }

  private void flush(DataOutputStream out) throws IOException {
    if (rowsInBlock == 0) {
      return;
    }
    int room = compressor.maxCompressedLength(block.position());
    if (compressed.length < room) {
      compressed = new byte[room];
    }
    int size = compressor.compress(bytes(), 0, block.position(), compressed, 0);
    out.writeInt(rowsInBlock);
    out.writeInt(block.position());
    out.writeInt(size);
    out.writeInt(checksum(compressed, size));
    out.write(compressed, 0, size);
    block.clear();
    rowsInBlock = 0;
  }

  @SuppressWarnings("ByteBufferBackingArray") // The buffer is our own and starts at 0.
  private byte[] bytes() {
    return block.array();
  }

  static int checksum(byte[] bytes, int size) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, size);
    return (int) crc.getValue();
  }
}
