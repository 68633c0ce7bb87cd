package dev.outfall.formats.decode;

import dev.outfall.api.connector.Context;
import dev.outfall.api.option.Option;
import dev.outfall.api.option.Options;
import dev.outfall.api.option.ValueType;
import java.nio.charset.Charset;
import java.util.List;
import java.util.stream.Stream;

/** The options of the text formats, for every source that reads them. */
public final class FormatOptions {
  private static final ValueType<String> PATTERN =
      ValueType.TEXT.where(
          "a pattern with year, month and day, such as 'dd/MM/yyyy' or 'dd/MM/yyyy HH:mm:ss'",
          TimeText::isComplete);

  private static final Option<String> ENCODING =
      Option.of(
              "encoding",
              ValueType.of(
                  "a character set such as 'windows-1252'",
                  text -> Charset.forName(text.strip()).name()),
              "The character set of CSV, JSON or text. A byte order mark overrides it.")
          .alias("charset")
          .orElse("UTF-8");
  private static final Option<String> DELIMITER =
      Option.of(
              "delimiter",
              ValueType.of("", text -> text.replace("\\t", "\t"))
                  .where(
                      "one or more characters on one line, such as ';' or '\\t'",
                      text -> text.matches("[^\r\n]+")),
              "What separates CSV fields; `'\\t'` is a tab.")
          .alias("sep")
          .orElse(",");
  private static final Option<String> QUOTE =
      Option.of(
              "quote",
              ValueType.ANY_TEXT.where(
                  "one character, or '' for none",
                  text -> text.matches("[^\r\n]?") && text.length() < 2),
              "What encloses a CSV field, and is doubled inside one; `''` turns quoting off.")
          .orElse("\"");
  private static final Option<Boolean> HEADER =
      Option.of(
          "header",
          ValueType.BOOLEAN,
          "Whether a CSV file's first row names its columns, as it does unless this is `false`;"
              + " fields then bind by position.");
  private static final Option<Long> SKIP_ROWS =
      Option.of(
              "skip_rows",
              ValueType.wholeNumberFrom(0),
              "How many lines, empty ones included, to pass over at the top of each CSV or text"
                  + " file.")
          .alias("skipRows")
          .orElse("0");
  private static final Option<String> NULL_VALUE =
      Option.of(
              "nullValue", ValueType.ANY_TEXT, "A CSV field that means null, as an empty one does.")
          .alias("null_value");
  private static final Option<Boolean> KEEP_EMPTY =
      Option.of(
              "keep_empty",
              ValueType.BOOLEAN,
              "Whether `\"\"` in CSV is the empty string and a row of empty fields is a row, as the"
                  + " file sink means them.")
          .orElse("false");
  private static final Option<Boolean> TRIM_START =
      Option.of(
          "ignoreLeadingWhiteSpace",
          ValueType.BOOLEAN,
          "Whether to drop spaces before a CSV field, which are otherwise part of a string.");
  private static final Option<Boolean> TRIM_END =
      Option.of(
          "ignoreTrailingWhiteSpace",
          ValueType.BOOLEAN,
          "Whether to drop spaces after a CSV field, which are otherwise part of a string.");
  private static final Option<String> DECIMAL_SEPARATOR =
      Option.of(
          "decimal_separator",
          ValueType.TEXT.where("'.' or ','", text -> text.matches("[.,]")),
          "What comes before the decimals of a number in CSV or text; a point unless set.");
  private static final Option<String> DATE_FORMAT = pattern("dateFormat", "date_format", "DATE");
  private static final Option<String> TIMESTAMP_FORMAT =
      pattern("timestampFormat", "timestamp_format", "TIMESTAMP");
  private static final Option<String> TIMESTAMP_NTZ_FORMAT =
      pattern("timestampNTZFormat", "timestamp_ntz_format", "TIMESTAMP_NTZ");

  private static final List<Option<?>> OF_JSON =
      List.of(ENCODING, DATE_FORMAT, TIMESTAMP_FORMAT, TIMESTAMP_NTZ_FORMAT);
  private static final List<Option<?>> OF_TEXT = with(OF_JSON, SKIP_ROWS, DECIMAL_SEPARATOR);

  /** Every option, for a connector to list among its own. CSV uses them all. */
  public static final List<Option<?>> ALL =
      with(OF_TEXT, DELIMITER, HEADER, QUOTE, NULL_VALUE, KEEP_EMPTY, TRIM_START, TRIM_END);

  private FormatOptions() {}

  public static Format csv(Context context) {
    Options options = context.options();
    String delimiter = options.get(DELIMITER);
    String quote = options.get(QUOTE);
    if (!quote.isEmpty() && delimiter.contains(quote)) {
      context.refuse(DELIMITER, "the delimiter holds the quote character", "change one of them");
    }
    CsvDialect dialect =
        new CsvDialect(
            delimiter,
            quote.isEmpty() ? CsvDialect.NO_QUOTE : quote.charAt(0),
            options.find(HEADER).orElse(null),
            options.find(NULL_VALUE).orElse(""),
            options.find(TRIM_START).orElse(null),
            options.find(TRIM_END).orElse(false),
            options.get(KEEP_EMPTY));
    return new CsvFormat(options.get(ENCODING), options.get(SKIP_ROWS), dialect, notation(context));
  }

  public static Format json(Context context) {
    return jsonFormat(context);
  }

  static JsonFormat jsonFormat(Context context) {
    refuseOthers(context, "json", OF_JSON);
    return new JsonFormat(context.options().get(ENCODING), notation(context));
  }

  public static Format text(Context context) {
    refuseOthers(context, "text", OF_TEXT);
    Options options = context.options();
    return new TextFormat(options.get(ENCODING), options.get(SKIP_ROWS), notation(context));
  }

  /** Refuses the options that have a meaning only at the top of a file. */
  public static void refuseForMessages(Context context) {
    if (context.options().find(HEADER).orElse(false)) {
      context.refuse(
          HEADER,
          "a message is one row and has no header",
          "remove it, and declare the columns in the order of the fields");
    }
    if (context.options().get(SKIP_ROWS) > 0) {
      context.refuse(SKIP_ROWS, "a message is one row, so it has none to skip", "remove it");
    }
  }

  /** Refuses each given option that a format would ignore. */
  public static void refuseOthers(Context context, String format, List<Option<?>> used) {
    for (Option<?> option : ALL) {
      if (context.options().isGiven(option) && !used.contains(option)) {
        context.refuse(
            option, "'" + option + "' does not apply to format '" + format + "'", "remove it");
      }
    }
  }

  private static Notation notation(Context context) {
    Options options = context.options();
    return new Notation(
        context.zone(),
        options.find(DATE_FORMAT).orElse(null),
        options.find(TIMESTAMP_FORMAT).orElse(null),
        options.find(TIMESTAMP_NTZ_FORMAT).orElse(null),
        options.find(DECIMAL_SEPARATOR).orElse(null));
  }

  private static Option<String> pattern(String name, String alias, String type) {
    return Option.of(
            name,
            PATTERN,
            "How a `"
                + type
                + "` is written, in the letters of Java's `DateTimeFormatter`; ISO 8601"
                + " unless set.")
        .alias(alias);
  }

  private static List<Option<?>> with(List<Option<?>> first, Option<?>... more) {
    return Stream.concat(first.stream(), Stream.of(more)).toList();
  }
}
