package dev.outfall.api.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outfall.api.row.RowBuilder;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A rejected record, as its dead letter keeps it.
 *
 * <p>The context is a stored format: a JSON object with {@code version}, {@code format}, the {@code
 * crc32c} of the text's UTF-8, and the components of each part that the format's reader adds. A
 * null component is left out, and bytes are in Base64. A part may gain components, but never rename
 * one.
 */
public final class KeptRecord {
  /** Decodes one kept record. */
  @FunctionalInterface
  public interface Decoding {
    /** Fills in the record's row, or returns false if it gives none. */
    boolean fill(KeptRecord kept, RowBuilder row) throws Exception;
  }

  /** The longest header or schema that is worth repeating in each of a file's dead letters. */
  public static final int LONGEST_DESCRIPTION = 1 << 16;

  private static final int VERSION = 1;
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
          .build();

  private record Head(int version, String format, long crc32c) {}

  private final String text;
  private final String position;
  private final JsonNode context;

  private KeptRecord(String text, String position, JsonNode context) {
    this.text = text;
    this.position = position;
    this.context = context;
  }

  /** Gives a bad record its context. */
  public static BadRowException keep(BadRowException bad, String format, Record... parts) {
    ObjectNode context = JSON.valueToTree(new Head(VERSION, format, checksum(bad.record())));
    for (Record part : parts) {
      context.setAll(JSON.<ObjectNode>valueToTree(part));
    }
    return bad.withContext(context.toString());
  }

  /** Returns a rereader whose readers give one row at most, or reject the record as it was kept. */
  public static Rereading.Rereader rereader(Decoding decoding) {
    return (text, position, context) ->
        new SplitReader() {
          private boolean done;

          @Override
          public boolean next(RowBuilder row) throws Exception {
            if (done) {
              return false;
            }
            done = true;
            try {
              return decoding.fill(parse(text, position, context), row);
            } catch (BadRowException e) {
              BadRowException again =
                  BadRowException.beyondMending(e.reason(), text, position, e.hint().orElse(null));
              throw context == null ? again : again.withContext(context);
            }
          }

          @Override
          public void close() {}
        };
  }

  private static KeptRecord parse(String text, String position, @Nullable String context)
      throws BadRowException {
    KeptRecord bare = new KeptRecord(text, position, JSON.nullNode());
    if (context == null) {
      throw bare.lost("only its text was kept");
    }
    KeptRecord kept;
    try {
      kept = new KeptRecord(text, position, JSON.readTree(context));
    } catch (JsonProcessingException e) {
      throw bare.damaged();
    }
    int version = kept.context.path("version").asInt();
    if (version > VERSION) {
      throw kept.reject(
          "the record was set aside by a newer release of Outfall", "upgrade Outfall");
    } else if (version < 1) {
      throw kept.damaged();
    } else if (kept.part(Head.class).crc32c() != checksum(text)) {
      throw kept.lost("its text was cut short or changed");
    }
    return kept;
  }

  public String text() {
    return text;
  }

  public String position() {
    return position;
  }

  /** Rejects a record that was cut from its input by the rules of another format. */
  public void requireFormat(String format) throws BadRowException {
    String then = part(Head.class).format();
    if (!format.equals(then)) {
      throw lost("it was read as " + then + ", not as " + format);
    }
  }

  /** Returns one of the parts that were given to {@link #keep}. */
  public <T extends Record> T part(Class<T> type) throws BadRowException {
    try {
      return JSON.treeToValue(context, type);
    } catch (JsonProcessingException e) {
      throw damaged();
    }
  }

  /** Describes a record whose row cannot be told from what was kept. */
  public BadRowException lost(String why) {
    return reject(
        "the record cannot be read again exactly: " + why,
        "give it to the source again, as new input");
  }

  public BadRowException reject(String reason, @Nullable String hint) {
    return new BadRowException(reason, text, position, hint);
  }

  private BadRowException damaged() {
    return lost("its dead letter is damaged");
  }

  private static long checksum(String text) {
    CRC32C checksum = new CRC32C();
    checksum.update(text.getBytes(UTF_8));
    return checksum.getValue();
  }
}
