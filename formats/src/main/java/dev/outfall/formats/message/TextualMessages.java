package dev.outfall.formats.message;

import dev.outfall.api.row.RowBuilder;
import dev.outfall.formats.decode.BadValueException;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.Format;
import dev.outfall.formats.decode.RecordDecoder;
import dev.outfall.formats.encode.Selection;
import java.nio.charset.Charset;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Messages that each hold one record of a text format. */
record TextualMessages(Format format, Columns.Basis basis) implements MessageFormat {
  private static final int REGISTRY_PREFIX_BYTES = 5;

  @Override
  public MessageDecoder decoder(Selection columns, Consumer<String> warnings) {
    Charset charset = Charset.forName(format.encoding());
    RecordDecoder records = format.decoder(columns, basis, warnings);
    return new MessageDecoder() {
      @Override
      public void decode(byte[] message, RowBuilder row) throws BadMessageException {
        String text = MessageText.decode(message, charset);
        if (text == null) {
          throw bad(
              message,
              "the record is not " + charset + " text",
              "set encoding to the producer's, such as 'windows-1252', or use format = 'bytes'");
        }
        try {
          records.decode(text, row);
        } catch (BadValueException e) {
          throw bad(message, e.reason(), e.workaround().orElse(null));
        }
      }

      @Override
      public void finish() {
        records.finish();
      }
    };
  }

  static boolean hasRegistryPrefix(byte[] message, String encoding) {
    // In UTF-16 and UTF-32, plain text starts with a zero byte too.
    return message.length >= REGISTRY_PREFIX_BYTES
        && message[0] == 0
        && !encoding.matches(".*UTF-(16|32).*");
  }

  private BadMessageException bad(byte[] message, String reason, @Nullable String hint) {
    return new BadMessageException(
        reason,
        hasRegistryPrefix(message, format.encoding())
            ? "it starts as a schema registry's messages do: for Avro, set format = 'avro' and"
                + " schema.registry"
            : hint);
  }
}
