package dev.outfall.formats.decode;

import dev.outfall.api.source.KeptRecord;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link KeptRecord}'s context that each record of a file has.
 *
 * @param folders the values that were supplied with the file, by name, if there were any
 */
public record KeptFolders(@Nullable Map<String, @Nullable String> folders) {
  public static KeptFolders of(Input input) {
    Map<String, @Nullable String> folders = new LinkedHashMap<>();
    input.supplied().forEach((name, value) -> folders.put(name, value.orElse(null)));
    return new KeptFolders(folders.isEmpty() ? null : folders);
  }

  /** Returns an empty input that stands for the file of a record. */
  Input input(String position) {
    Map<String, Optional<String>> supplied = new LinkedHashMap<>();
    if (folders != null) {
      folders.forEach((name, value) -> supplied.put(name, Optional.ofNullable(value)));
    }
    return new Input(
        position.replaceFirst("(:\\d+){1,2}$", ""), InputStream.nullInputStream(), supplied);
  }
}
