package dev.outfall.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.outfall.api.RefusedException;
import dev.outfall.formats.decode.BadValueException;
import dev.outfall.formats.decode.Input;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.apache.avro.InvalidNumberEncodingException;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorInputStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/**
 * The header and blocks of a container file. The library's reader is of no use here: it takes a
 * file that is cut off for one that has ended, and allocates whatever size a block claims.
 */
final class AvroBlocks {
  static final int MAX_BYTES = 128 << 20;

  /** Some records, uncompressed. */
  record Block(long count, AvroInput records) {}

  private static final List<String> CODECS =
      List.of("null", "deflate", "snappy", "zstandard", "bzip2", "xz");

  private final String label;
  private final InputStream in;
  private final Decoder numbers;
  private final String schemaText;
  private final Schema schema;
  private final String codec;
  private final byte[] marker;

  /** Reads the header. */
  AvroBlocks(Input input) throws IOException {
    label = input.label();
    in = new BufferedInputStream(input.bytes());
    numbers = DecoderFactory.get().directBinaryDecoder(in, null);
    if (!Arrays.equals(in.readNBytes(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC)) {
      throw new RefusedException(
          label + " is not an Avro container file",
          "check the option 'format', or move the file away");
    }
    Map<String, String> header = header();
    marker = bytes(DataFileConstants.SYNC_SIZE);
    codec = header.getOrDefault(DataFileConstants.CODEC, "null");
    if (!CODECS.contains(codec)) {
      throw new RefusedException(
          label + " has the unknown codec '" + StringUtils.abbreviate(codec, 40) + "'",
          "write it with one of: " + String.join(", ", CODECS));
    }
    schemaText = header.getOrDefault(DataFileConstants.SCHEMA, "");
    try {
      schema = AvroTypes.parse(List.of(schemaText));
    } catch (BadValueException e) {
      throw e.toRefusal(label);
    }
  }

  String schemaText() {
    return schemaText;
  }

  Schema schema() {
    return schema;
  }

  /** Returns the next block, or null at the end of the file. */
  @Nullable Block next() throws IOException {
    in.mark(1);
    if (in.read() < 0) {
      return null;
    }
    in.reset();
    long count = number();
    byte[] stored = bytes(number());
    if (!Arrays.equals(bytes(marker.length), marker)) {
      throw damaged("a block does not end in the file's marker");
    }
    try {
      return new Block(count, new AvroInput(uncompress(stored), 0));
    } catch (IOException e) {
      throw damaged("a block is not valid " + codec + " data");
    }
  }

  RefusedException damaged(String how) {
    return new RefusedException(
        label + " is cut off or damaged: " + how, "write the file again, or move it away");
  }

  private Map<String, String> header() throws IOException {
    Map<String, String> header = new HashMap<>();
    for (long count = number(); count != 0; count = number()) {
      if (count < 0) {
        number();
      }
      for (long left = Math.abs(count); left > 0; left--) {
        String key = new String(bytes(number()), UTF_8);
        byte[] value = bytes(number());
        if (key.equals(DataFileConstants.SCHEMA) || key.equals(DataFileConstants.CODEC)) {
          header.put(key, new String(value, UTF_8));
        }
      }
    }
    return header;
  }

  private long number() throws IOException {
    try {
      return numbers.readLong();
    } catch (EOFException | InvalidNumberEncodingException e) {
      throw damaged("a number does not end");
    }
  }

  private byte[] bytes(long length) throws IOException {
    byte[] bytes = in.readNBytes(size(length));
    if (bytes.length < length) {
      throw damaged("it ends too early");
    }
    return bytes;
  }

  private int size(long length) {
    if (length < 0) {
      throw damaged("a length is negative");
    } else if (length > MAX_BYTES) {
      throw new RefusedException(
          label + " has a block of more than " + (MAX_BYTES >> 20) + " MB",
          "write it with a smaller sync interval");
    }
    return (int) length;
  }

  private byte[] uncompress(byte[] stored) throws IOException {
    InputStream compressed = new ByteArrayInputStream(stored);
    return switch (codec) {
      case "deflate" -> {
        Inflater inflater = new Inflater(true);
        try {
          yield drain(new InflaterInputStream(compressed, inflater, 8192));
        } finally {
          inflater.end();
        }
      }
      case "snappy" -> unsnap(stored);
      case "zstandard" -> drain(new ZstdInputStreamNoFinalizer(compressed));
      case "bzip2" -> drain(new BZip2CompressorInputStream(compressed));
      case "xz" ->
          drain(
              XZCompressorInputStream.builder()
                  .setInputStream(compressed)
                  .setMemoryLimitKiB(MAX_BYTES >> 10)
                  .get());
      default -> stored;
    };
  }

  private byte[] drain(InputStream uncompressed) throws IOException {
    try (uncompressed) {
      byte[] bytes = uncompressed.readNBytes(MAX_BYTES + 1);
      size(bytes.length);
      return bytes;
    }
  }

  /** A Snappy block ends in the checksum of what it holds. */
  private byte[] unsnap(byte[] stored) throws IOException {
    int end = Math.max(0, stored.length - Integer.BYTES);
    byte[] bytes = new byte[size(Snappy.uncompressedLength(stored, 0, end))];
    Snappy.uncompress(stored, 0, end, bytes, 0);
    CRC32 checksum = new CRC32();
    checksum.update(bytes);
    if ((int) checksum.getValue() != ByteBuffer.wrap(stored).getInt(end)) {
      throw damaged("a block's checksum is wrong");
    }
    return bytes;
  }
}
