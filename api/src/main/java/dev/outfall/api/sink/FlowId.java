package dev.outfall.api.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.util.HexFormat;

/** The names by which a destination finds a flow's receipts. They can hold any character. */
public record FlowId(String pipeline, String sink, String flow) implements Serializable {
  /** Returns the names as one text of {@code [a-z0-9_%-]} and two dots, unique to these names. */
  public String key() {
    return escape(pipeline) + "." + escape(sink) + "." + escape(flow);
  }

  /** Spells a name so that it is a file name on any file system, whatever its letter case. */
  public static String escape(String name) {
    StringBuilder escaped = new StringBuilder();
    for (byte b : name.getBytes(UTF_8)) {
      if ((b >= 'a' && b <= 'z') || (b >= '0' && b <= '9') || b == '_' || b == '-') {
        escaped.append((char) b);
      } else {
        escaped.append('%').append(HexFormat.of().toHexDigits(b));
      }
    }
    return escaped.toString();
  }
}
