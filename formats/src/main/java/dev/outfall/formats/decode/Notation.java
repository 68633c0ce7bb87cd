package dev.outfall.formats.decode;

import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * How an input spells numbers and times. What is null was not chosen by the user, and means ISO
 * 8601 or a decimal point.
 *
 * @param zone the zone of a TIMESTAMP that is written without one
 */
public record Notation(
    ZoneId zone,
    @Nullable String dateFormat,
    @Nullable String timestampFormat,
    @Nullable String timestampNtzFormat,
    @Nullable String decimalSeparator)
    implements Serializable {

  /** The spelling that Outfall's own encoders write. */
  public static final Notation STANDARD = standard(ZoneOffset.UTC);

  public static Notation standard(ZoneId zone) {
    return new Notation(zone, null, null, null, null);
  }

  char point() {
    return decimalSeparator == null ? '.' : decimalSeparator.charAt(0);
  }
}
