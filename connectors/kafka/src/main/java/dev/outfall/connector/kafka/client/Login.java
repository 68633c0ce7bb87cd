package dev.outfall.connector.kafka.client;

import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;

/** Turns a user and password into the JAAS text that Kafka's Java client wants. */
final class Login {
  private static final String USER = "sasl.username";
  private static final String PASSWORD = "sasl.password";
  private static final String JAAS = "sasl.jaas.config";
  private static final String MECHANISM = "sasl.mechanism";

  /** Settings that librdkafka has and the Java client lacks. */
  static final Set<String> SETTINGS = Set.of(USER, PASSWORD);

  private Login() {}

  /**
   * Replaces the user and password among the settings, and checks the login.
   *
   * @param refuse takes a problem and a hint
   */
  static void complete(Map<String, String> settings, BiConsumer<String, String> refuse) {
    String user = settings.remove(USER);
    String password = settings.remove(PASSWORD);
    if ((user == null) != (password == null)) {
      refuse.accept("a login needs both '" + USER + "' and '" + PASSWORD + "'", "give the other");
    } else if (user != null && password != null) {
      String mechanism = settings.getOrDefault(MECHANISM, "PLAIN").toUpperCase(Locale.ROOT);
      settings.put(MECHANISM, mechanism);
      if (settings.put(JAAS, jaas(mechanism, user, password)) != null) {
        refuse.accept("'" + USER + "' gives a second login beside '" + JAAS + "'", "keep one");
      } else if (!mechanism.equals("PLAIN") && !mechanism.startsWith("SCRAM-")) {
        refuse.accept("the mechanism " + mechanism + " takes no password", "use '" + JAAS + "'");
      }
    }
    String jaas = settings.get(JAAS);
    if (jaas == null) {
      return;
    }
    if (!settings.getOrDefault("security.protocol", "").matches("(?i)\\s*SASL_.*")) {
      refuse.accept(
          "the login would not be used",
          "set 'kafka.security.protocol' to 'SASL_SSL', or to 'SASL_PLAINTEXT' without TLS");
    }
    boolean isProvided = settings.containsKey("config.providers") && jaas.contains("${");
    if (!isProvided && !parses(jaas)) {
      // The parser's own message can quote a part of the password.
      refuse.accept(
          "'" + JAAS + "' is not the JAAS text of one allowed login module",
          "write it as: CLASS required username=\"...\" password=\"...\";");
    }
  }

  private static String jaas(String mechanism, String user, String password) {
    String module = mechanism.equals("PLAIN") ? "plain.PlainLoginModule" : "scram.ScramLoginModule";
    return "org.apache.kafka.common.security.%s required username=%s password=%s;"
        .formatted(module, quote(user), quote(password));
  }

  private static String quote(String text) {
    String escaped =
        text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n").replace("\r", "\\r");
    return '"' + escaped + '"';
  }

  private static boolean parses(String jaas) {
    try {
      JaasContext.loadClientContext(Map.of(JAAS, new Password(jaas)));
      return true;
    } catch (RuntimeException e) {
      return false;
    }
  }
}
