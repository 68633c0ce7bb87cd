package dev.outfall.formats.decode;

import dev.outfall.formats.encode.Selection;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;

/** Debezium's change events in JSON, with their options. It can be sent to tasks. */
public final class ChangeEventFormat implements Serializable {
  private final JsonFormat json;
  private final DebeziumSettings settings;
  private final List<String> key;

  ChangeEventFormat(JsonFormat json, DebeziumSettings settings, List<String> key) {
    this.json = json;
    this.settings = settings;
    this.key = List.copyOf(key);
  }

  /** Returns the name of the character set. */
  public String encoding() {
    return json.encoding();
  }

  /**
   * Returns the decoder of events that come one by one, and not in a file.
   *
   * @param columns those that an event fills, of a row that has {@code _op} and {@code _sequence}
   */
  public ChangeEventDecoder decoder(Selection columns, Consumer<String> warnings) {
    return new ChangeEventDecoder(this, columns, index -> false, warnings);
  }

  /** Returns the reader of a file whose nth record has the {@code _sequence} {@code base + n}. */
  public InputReader reader(long base) {
    return (input, columns, warnings) -> new ChangeEventRows(this, input, columns, base, warnings);
  }

  /** Returns the rereader of files' rejected events, which keep their {@code _sequence}. */
  public InputRereader rereader() {
    return (kept, input, columns, warnings, row) -> {
      try (ChangeEventRows rows = new ChangeEventRows(this, input, columns, 0, warnings)) {
        return rows.reread(kept, row);
      }
    };
  }

  JsonFormat json() {
    return json;
  }

  DebeziumSettings settings() {
    return settings;
  }

  List<String> key() {
    return key;
  }
}
