package dev.outfall.connector.jdbc;

import dev.outfall.api.connector.Context;
import dev.outfall.api.option.Option;
import dev.outfall.api.option.Options;
import dev.outfall.api.option.ValueType;
import java.util.Map;
import java.util.Optional;

/** The options with which the source and the sink find their database. */
final class DatabaseOptions {
  static final Option<String> URL =
      Option.of(
              "url",
              ValueType.TEXT,
              "The database: `jdbc:postgresql://host:5432/database`,"
                  + " `postgresql://user:password@host/database` or `jdbc:sqlite:path`.")
          .alias("jdbc.url")
          .required()
          .secret(Option.Secrecy.CREDENTIALS_INSIDE);
  static final Option<String> USER =
      Option.of("user", ValueType.TEXT, "The login's name, in place of one in the URL.")
          .alias("username");
  static final Option<String> PASSWORD =
      Option.of("password", ValueType.ANY_TEXT, "The login's password, in place of one in the URL.")
          .secret(Option.Secrecy.WHOLE);

  private DatabaseOptions() {}

  static Option<TableName> table(String description) {
    return Option.of(
            "table",
            ValueType.of(
                "a name or schema.name, with double quotes around a part that holds a dot",
                TableName::parse),
            description)
        .alias("table.name", "dbtable");
  }

  /** No message quotes the URL: in a mistyped one, the password could be anywhere. */
  static Dialect dialect(Context context) {
    Options options = context.options();
    String url = options.get(URL).strip();
    if (url.startsWith(SqliteDialect.PREFIX)) {
      return SqliteDialect.of(url, context);
    }
    Optional<PostgresUrl> parsed = PostgresUrl.parse(url);
    if (parsed.isEmpty()) {
      context.refuse(
          URL,
          "the option 'url' is not a well-formed PostgreSQL or SQLite URL",
          "write jdbc:postgresql://host:5432/database?name=value,"
              + " postgresql://user:password@host/database or jdbc:sqlite:path, and percent-encode"
              + " special characters");
    }
    // After a refusal the engine uses nothing that is made of it, so any address will do.
    PostgresUrl address = parsed.orElse(new PostgresUrl("", Map.of()));
    return new PostgresDialect(
        address.with("user", options.find(USER)).with("password", options.find(PASSWORD)));
  }
}
