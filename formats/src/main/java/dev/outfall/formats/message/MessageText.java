package dev.outfall.formats.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Reads a message's bytes as text, and never replaces any. */
public final class MessageText {
  private MessageText() {}

  /** Returns the text that bytes spell, or null if they spell none. */
  public static @Nullable String decode(byte[] bytes, Charset charset) {
    // This way is much the faster, and leaves a mark where it has replaced something.
    String text = new String(bytes, charset);
    if (text.indexOf('\uFFFD') >= 0) {
      try {
        return charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      } catch (CharacterCodingException e) {
        return null;
      }
    }
    return text;
  }

  /** Returns a message for a dead letter: its text, or Base64 if it is not UTF-8. */
  public static String raw(byte[] message) {
    String text = decode(message, UTF_8);
    return text != null ? text : Base64.getEncoder().encodeToString(message);
  }
}
