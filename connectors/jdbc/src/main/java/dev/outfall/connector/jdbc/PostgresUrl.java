package dev.outfall.connector.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A PostgreSQL URL, in JDBC's style or libpq's. It is taken apart here, and strictly, because the
 * driver logs the whole of a URL that it cannot read.
 *
 * @param address {@code host:port/database}, perhaps with more hosts, and with no credentials
 * @param properties the driver's settings, the login among them
 */
record PostgresUrl(String address, Map<String, String> properties) implements Serializable {
  private static final Pattern URL =
      Pattern.compile(
          "(?<jdbc>jdbc:)?postgres(?:ql)?:"
              + "(?://(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?(?<hosts>[^/?@]*)(?:/|(?=\\?)|$))?"
              + "(?<database>[^/?@:;&=\\s]*)(?:\\?(?<query>.*))?");
  private static final Pattern HOST =
      Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?");
  private static final Pattern PARAMETER = Pattern.compile("([\\w.]+)=(.*)");

  /** A password after the wrong separator would go on as a part of another value, and be shown. */
  private static final Pattern STRAY_PASSWORD = Pattern.compile("(?i)\\W(password|pwd)=");

  /** In a user's name, which the server quotes, what follows one of these may be a password. */
  private static final Pattern SEPARATOR = Pattern.compile("[:;,=?/&\\s]");

  /** Passed on as properties, these would be ignored, and rows would go to another database. */
  private static final Set<String> ADDRESS_PARAMETERS =
      Set.of("host", "hostaddr", "port", "dbname", "service");

  private static final Map<String, String> LIBPQ_NAMES =
      Map.of(
          "application_name",
          "ApplicationName",
          "channel_binding",
          "channelBinding",
          "connect_timeout",
          "connectTimeout");

  /** Returns nothing for a text that is not such a URL. */
  static Optional<PostgresUrl> parse(String text) {
    Matcher url = URL.matcher(text);
    try {
      return url.matches()
          ? Optional.of(new PostgresUrl(address(url), properties(url)))
          : Optional.empty();
    } catch (IllegalArgumentException malformed) {
      return Optional.empty();
    }
  }

  PostgresUrl with(String property, Optional<String> value) {
    Map<String, String> changed = new HashMap<>(properties);
    value.ifPresent(text -> changed.put(property, text));
    return new PostgresUrl(address, changed);
  }

  @Override
  public String toString() {
    return "postgresql://" + address;
  }

  private static String address(Matcher url) {
    String hosts = Objects.requireNonNullElse(url.group("hosts"), "");
    return Arrays.stream((hosts.isEmpty() ? "localhost" : hosts).split(",", -1))
            .map(PostgresUrl::hostAndPort)
            .collect(joining(","))
        + "/"
        + URLEncoder.encode(decode(url.group("database")), UTF_8);
  }

  private static String hostAndPort(String written) {
    Matcher host = HOST.matcher(written);
    require(host.matches());
    int port = host.group(2) == null ? 5432 : Integer.parseInt(host.group(2));
    require(port >= 1 && port <= 65_535);
    return host.group(1) + ":" + port;
  }

  private static Map<String, String> properties(Matcher url) {
    Map<String, String> properties = new HashMap<>();
    for (String part : List.of("user", "password")) {
      if (url.group(part) != null) {
        require(!part.equals("user") || !SEPARATOR.matcher(url.group(part)).find());
        properties.put(part, decode(url.group(part)));
      }
    }
    for (String written : Objects.requireNonNullElse(url.group("query"), "").split("&", -1)) {
      if (!written.isEmpty()) {
        Matcher parameter = PARAMETER.matcher(written.equals("ssl") ? "ssl=true" : written);
        require(parameter.matches() && !STRAY_PASSWORD.matcher(written).find());
        String name = parameter.group(1);
        require(!ADDRESS_PARAMETERS.contains(name));
        require(!name.equals("user") || !SEPARATOR.matcher(parameter.group(2)).find());
        // Only in JDBC's style does "+" stand for a space.
        properties.put(
            LIBPQ_NAMES.getOrDefault(name, name),
            url.group("jdbc") == null
                ? decode(parameter.group(2))
                : URLDecoder.decode(parameter.group(2), UTF_8));
      }
    }
    return properties;
  }

  private static String decode(String text) {
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }

  private static void require(boolean condition) {
    if (!condition) {
      throw new IllegalArgumentException("Cannot read a PostgreSQL URL");
    }
  }
}
