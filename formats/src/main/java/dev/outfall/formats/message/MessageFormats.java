package dev.outfall.formats.message;

import dev.outfall.api.connector.Context;
import dev.outfall.api.source.SourceContext;
import dev.outfall.formats.decode.Columns;
import dev.outfall.formats.decode.DebeziumOptions;
import dev.outfall.formats.decode.Format;
import dev.outfall.formats.decode.FormatOptions;
import java.util.List;

/**
 * The formats of messages that need no schema registry. A source that uses them lists {@link
 * FormatOptions#ALL} among its options.
 */
public final class MessageFormats {
  private MessageFormats() {}

  /** Returns JSON objects, whose keys name the columns. */
  public static MessageFormat json(Context context) {
    return new TextualMessages(FormatOptions.json(context), Columns.Basis.DECLARED);
  }

  /** Returns JSON as a sink writes it. A column whose key is missing is null. */
  public static MessageFormat json() {
    return new TextualMessages(Format.json(), Columns.Basis.READ_BACK);
  }

  /**
   * Returns Debezium's change events in JSON. The source also lists {@link DebeziumOptions#ALL}.
   */
  public static MessageFormat changeEvents(SourceContext context) {
    return new ChangeEventMessages(DebeziumOptions.json(context));
  }

  /** Returns CSV records, whose fields fill the columns by position. */
  public static MessageFormat csv(Context context) {
    FormatOptions.refuseForMessages(context);
    return new TextualMessages(FormatOptions.csv(context), Columns.Basis.DECLARED);
  }

  /** Returns CSV as a sink writes it. Columns past a record's last field are null. */
  public static MessageFormat csv(String delimiter) {
    return new TextualMessages(Format.csv(delimiter, false), Columns.Basis.READ_BACK);
  }

  /** Returns the text of exactly one column, of any type. A BINARY takes the bytes unchanged. */
  public static MessageFormat text(Context context) {
    FormatOptions.refuseForMessages(context);
    return new WholeMessages(FormatOptions.text(context));
  }

  /** Returns text as a sink writes it. */
  public static MessageFormat text() {
    return new WholeMessages(Format.text());
  }

  /** Returns the bytes of exactly one column, unchanged. For a STRING they must be UTF-8. */
  public static MessageFormat bytes(Context context) {
    FormatOptions.refuseOthers(context, "bytes", List.of());
    return bytes();
  }

  /** Returns bytes as a sink writes them. */
  public static MessageFormat bytes() {
    return text();
  }
}
