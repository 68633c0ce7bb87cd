package dev.outfall.formats.decode;

import java.io.InputStream;
import java.util.Map;
import java.util.Optional;

/**
 * Bytes to decode. Whoever reads them closes them.
 *
 * @param label names the input in messages; one that ends in ".gz" is unzipped
 * @param supplied the texts of columns that the input may lack, such as a folder's {@code
 *     day=2024-03-31}, by name; an empty one is null
 */
public record Input(String label, InputStream bytes, Map<String, Optional<String>> supplied) {
  public Input(String label, InputStream bytes) {
    this(label, bytes, Map.of());
  }

  String position(long line) {
    return label + ":" + line;
  }
}
