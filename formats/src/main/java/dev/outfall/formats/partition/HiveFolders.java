package dev.outfall.formats.partition;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Folder names of the form {@code column=value}, as Hive, Spark and Arrow read them. */
public final class HiveFolders {
  /** What stands for a null value. */
  public static final String NULL = "__HIVE_DEFAULT_PARTITION__";

  /** The longest name, in bytes of UTF-8, that common file systems take. */
  public static final int MAX_NAME_BYTES = 255;

  // Only ASCII is escaped: Spark reads each %XX as one character, and Arrow as one byte of UTF-8.
  private static final Pattern SPECIAL = Pattern.compile("[\\p{Cntrl}\"#%'*/:<=>?\\\\\\[\\]^{|}]");
  private static final Pattern ESCAPED = Pattern.compile("(?:%\\p{XDigit}{2})++");
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  private HiveFolders() {}

  /** Returns one folder's name. No value can make it a path of several parts, or a parent. */
  public static String name(String column, @Nullable String value) {
    return escape(column) + "=" + (value == null ? NULL : escape(value));
  }

  /**
   * Restores the text on one side of a name's {@code =}. Escapes that are not UTF-8 are taken as
   * plain text, as in "50%de".
   */
  public static String unescape(String text) {
    return ESCAPED
        .matcher(text)
        .replaceAll(match -> Matcher.quoteReplacement(decode(match.group())));
  }

  private static String decode(String escapes) {
    try {
      byte[] bytes = HEX.parseHex(escapes.replace("%", ""));
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      return escapes;
    }
  }

  private static String escape(String text) {
    return SPECIAL
        .matcher(text)
        .replaceAll(match -> "%" + HEX.toHexDigits((byte) match.group().charAt(0)));
  }
}
