package dev.outfall.formats.avro;

import dev.outfall.api.row.RowBuilder;
import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.SplitReader;
import dev.outfall.formats.decode.BadValueException;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.Input;
import dev.outfall.formats.decode.InputRereader;
import dev.outfall.formats.decode.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.time.ZoneId;
import java.util.Base64;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads the rows of an Avro container file, by the schema in its header. */
public final class AvroFileRows implements SplitReader {
  private final Input input;
  private final Columns columns;
  private final ZoneId zone;
  private final Consumer<String> warnings;
  private @Nullable Records records;

  /** Takes the zone of times that are supplied with the input. */
  public AvroFileRows(Input input, Columns columns, ZoneId zone, Consumer<String> warnings) {
    this.input = input;
    this.columns = columns;
    this.zone = zone;
    this.warnings = warnings;
  }

  /** Returns the columns that keep a file's records whole, and closes the file. */
  public static StructType columnsOf(Input input) throws IOException {
    try (InputStream unused = input.bytes()) {
      return columnsOf(new AvroBlocks(input).schema(), input.label());
    }
  }

  /** Returns the rereader of the records that such readers reject. */
  public static InputRereader rereader(ZoneId zone) {
    return KeptAvro.rereader(zone);
  }

  static StructType columnsOf(Schema schema, String label) {
    try {
      return AvroTypes.columns(schema);
    } catch (BadValueException e) {
      throw e.toRefusal(label);
    }
  }

  @Override
  public boolean next(RowBuilder row) throws IOException, BadRowException {
    if (records == null) {
      records = new Records(new AvroBlocks(input));
    }
    return records.next(row);
  }

  @Override
  public void close() throws IOException {
    input.bytes().close();
  }

  /** What follows the header. */
  private final class Records {
    private final AvroBlocks blocks;
    private final AvroBinding binding;
    private final Skippers.Skipper skipper;
    private AvroInput in = new AvroInput(new byte[0], 0);
    private int left;
    private long number;

    Records(AvroBlocks blocks) {
      this.blocks = blocks;
      binding = new AvroBinding(blocks.schema(), input, columns, zone, warnings);
      skipper = new Skippers().of(blocks.schema());
    }

    boolean next(RowBuilder row) throws IOException, BadRowException {
      if (!reachRecord()) {
        return false;
      }
      left--;
      number++;
      int start = in.position();
      if (in.remaining() > Limits.RECORD_BYTES
          && columns.basis() != Columns.Basis.READ_BACK
          && skip(start).position() - start > Limits.RECORD_BYTES) {
        throw Limits.recordTooLong(input.label() + ":" + number, "write the file without it");
      }
      in.startRecord();
      try {
        binding.fill(in, row);
      } catch (BadValueException e) {
        byte[] record = passOver(start);
        throw KeptAvro.keep(
            e.toBadRow(asText(record), input.label() + ":" + number),
            input,
            blocks.schemaText(),
            record);
      }
      return true;
    }

    private boolean reachRecord() throws IOException {
      while (left == 0) {
        if (in.remaining() > 0) {
          throw blocks.damaged("a block holds more than its records");
        }
        AvroBlocks.Block block = blocks.next();
        if (block == null) {
          return false;
        }
        in = block.records();
        try {
          left = in.claimItems(block.count());
        } catch (BadValueException e) {
          throw blocks.damaged("a block claims more records than it has room for");
        }
      }
      return true;
    }

    /** Returns a cursor at the end of the record that starts here. */
    private AvroInput skip(int start) {
      AvroInput rest = in.restartAt(start);
      try {
        skipper.skip(rest);
      } catch (BadValueException e) {
        // Where the next record starts is then unknown.
        throw blocks.damaged("at record " + number + ", " + e.reason());
      }
      return rest;
    }

    /** Moves to the end of a bad record, and returns it. */
    private byte[] passOver(int start) {
      in = skip(start);
      byte[] record = new byte[in.position() - start];
      in.since(start).get(record);
      return record;
    }

    private String asText(byte[] record) throws IOException {
      if (record.length > Limits.RECORD_PARTS) {
        // The library would make an object of each item.
        return Base64.getEncoder().encodeToString(record);
      }
      try {
        // The library expands a schema in full, so it gets only those of a size that can be
        // inferred.
        AvroTypes.columns(blocks.schema());
        // Its fast reader would construct whatever class a schema names in "java-class".
        GenericData data = new GenericData().setFastReaderEnabled(false);
        return data.toString(
            new GenericDatumReader<>(blocks.schema(), blocks.schema(), data)
                .read(null, DecoderFactory.get().binaryDecoder(record, null)));
      } catch (BadValueException | RuntimeException e) {
        return Base64.getEncoder().encodeToString(record);
      }
    }
  }
}
