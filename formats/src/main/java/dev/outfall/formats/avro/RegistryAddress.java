package dev.outfall.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.net.URI;
import java.net.URLDecoder;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One server of a schema registry.
 *
 * @param url with no credentials in it, and no slash at its end
 * @param login "user:password", if there is one
 */
record RegistryAddress(String url, @Nullable String login) implements Serializable {
  /**
   * An API secret often holds a slash or plus sign that nobody escapes, so this is no strict URL.
   */
  private static final Pattern FORM = Pattern.compile("(?i)(https?://)(?:(.+)@)?([^@?#]+?)/*");

  static List<RegistryAddress> parseAll(String text) {
    return Stream.of(text.strip().split("(?i)\\s*,\\s*(?=https?://)", -1))
        .map(RegistryAddress::parse)
        .toList();
  }

  private static RegistryAddress parse(String text) {
    Matcher form = FORM.matcher(text);
    URI url = URI.create(form.matches() ? form.group(1) + form.group(3) : "");
    if (url.getHost() == null || url.getPort() > 65_535) {
      throw new IllegalArgumentException("Cannot read a registry's URL");
    }
    String login = form.group(2);
    return new RegistryAddress(
        url.toString(), login == null ? null : URLDecoder.decode(login.replace("+", "%2B"), UTF_8));
  }

  @Override
  public String toString() {
    return url;
  }
}
