package dev.outfall.formats.avro;

import dev.outfall.api.source.BadRowException;
import dev.outfall.api.source.KeptRecord;
import dev.outfall.formats.decode.BadValueException;
import dev.outfall.formats.decode.Input;
import dev.outfall.formats.decode.InputRereader;
import dev.outfall.formats.decode.KeptFolders;
import java.time.ZoneId;
import java.util.Base64;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link KeptRecord}'s context that holds a record of an Avro file, whose text is
 * only for people.
 *
 * @param schema the file's, if it is short enough to keep
 * @param bytes the record's, in Base64
 */
record KeptAvro(@Nullable String schema, String bytes) {
  private static final String FORMAT = "avro";

  static BadRowException keep(BadRowException bad, Input input, String schema, byte[] record) {
    return KeptRecord.keep(
        bad,
        FORMAT,
        KeptFolders.of(input),
        new KeptAvro(
            schema.length() <= KeptRecord.LONGEST_DESCRIPTION ? schema : null,
            Base64.getEncoder().encodeToString(record)));
  }

  static InputRereader rereader(ZoneId zone) {
    return (kept, input, columns, warnings, row) -> {
      kept.requireFormat(FORMAT);
      KeptAvro avro = kept.part(KeptAvro.class);
      if (avro.schema == null) {
        throw kept.lost("its file's schema was too long to keep");
      }
      try {
        Schema writer = AvroTypes.parse(List.of(avro.schema));
        new AvroBinding(writer, input, columns, zone, warnings)
            .fill(new AvroInput(Base64.getDecoder().decode(avro.bytes), 0), row);
        return true;
      } catch (BadValueException e) {
        throw e.toBadRow(kept.text(), kept.position());
      }
    };
  }
}
