package dev.outfall.formats.message;

import dev.outfall.api.row.RowBuilder;
import dev.outfall.formats.decode.BadValueException;
import dev.outfall.formats.decode.ChangeEventDecoder;
import dev.outfall.formats.decode.ChangeEventFormat;
import dev.outfall.formats.encode.Selection;
import java.nio.charset.Charset;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Messages that each hold one change event. Their reader sets {@code _sequence}. */
record ChangeEventMessages(ChangeEventFormat format) implements MessageFormat {
  @Override
  public MessageDecoder decoder(Selection columns, Consumer<String> warnings) {
    Charset charset = Charset.forName(format.encoding());
    ChangeEventDecoder events = format.decoder(columns, warnings);
    return new MessageDecoder() {
      @Override
      public boolean decodeUnlessTombstone(byte[] message, RowBuilder row)
          throws BadMessageException {
        String text = MessageText.decode(message, charset);
        if (text == null) {
          throw bad(
              message, "the record is not " + charset + " text", "set encoding to the producer's");
        }
        try {
          return events.decode(StringUtils.removeStart(text, '\uFEFF'), row);
        } catch (BadValueException e) {
          throw bad(message, e.reason(), e.workaround().orElse(null));
        }
      }

      @Override
      public void decode(byte[] message, RowBuilder row) throws BadMessageException {
        if (!decodeUnlessTombstone(message, row)) {
          throw new BadMessageException("the record is a tombstone", null);
        }
      }

      @Override
      public void finish() {
        events.finish();
      }
    };
  }

  private BadMessageException bad(byte[] message, String reason, @Nullable String hint) {
    return new BadMessageException(
        reason,
        TextualMessages.hasRegistryPrefix(message, format.encoding())
            ? "it starts as a schema registry's messages do: set the connector's value.converter to"
                + " org.apache.kafka.connect.json.JsonConverter"
            : hint);
  }
}
