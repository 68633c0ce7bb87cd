package dev.outfall.formats.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What the user says of the connector that wrote the events. What is null was left unsaid.
 *
 * @param timeUnit of a time that is a bare number
 * @param columnUnits the same for single columns, by their exact names
 * @param placeholder stands for a value that the database did not log
 */
record DebeziumSettings(
    @Nullable ChronoUnit timeUnit,
    Map<String, ChronoUnit> columnUnits,
    @Nullable Decimals decimals,
    @Nullable Binaries binaries,
    String placeholder)
    implements Serializable {
  enum Decimals {
    PRECISE,
    STRING,
    DOUBLE
  }

  enum Binaries {
    BASE64,
    BASE64_URL_SAFE,
    HEX;

    @Override
    public String toString() {
      return name().replace('_', '-');
    }
  }

  /** Returns the settings as they hold for one column. */
  DebeziumSettings of(String column) {
    return new DebeziumSettings(
        columnUnits.getOrDefault(column, timeUnit), Map.of(), decimals, binaries, placeholder);
  }

  /** Returns the placeholder as it stands in columns of each type: text, or compact JSON. */
  Set<String> placeholderForms() {
    byte[] bytes = placeholder.getBytes(UTF_8);
    Set<String> forms = new HashSet<>();
    for (String text :
        List.of(
            placeholder,
            Base64.getEncoder().encodeToString(bytes),
            Base64.getUrlEncoder().encodeToString(bytes),
            HexFormat.of().formatHex(bytes))) {
      forms.addAll(List.of(text, "[\"" + text + "\"]"));
    }
    forms.add("[\"" + UUID.nameUUIDFromBytes(bytes) + "\"]");
    forms.add(Arrays.toString(bytes).replace(" ", ""));
    forms.add("{\"" + placeholder + "\":\"" + placeholder + "\"}");
    return forms;
  }
}
