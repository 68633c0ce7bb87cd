package dev.outfall.testkit.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.jspecify.annotations.Nullable;

/**
 * A stand-in, on the loopback address, for the calls of Confluent's schema registry that Outfall
 * makes. Like a registry with default settings, it takes a subject's new schema only if Avro's own
 * check says that it can read the latest one.
 */
public final class SchemaRegistryStandIn implements AutoCloseable {
  private record Entry(String type, String text, List<Map<String, Object>> references) {}

  private record Reply(int status, Object body) {}

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern SUBJECT =
      Pattern.compile("/subjects/([^/]+)(/versions(?:/(\\d+))?)?");
  private static final Pattern SCHEMA = Pattern.compile("/schemas/(?:ids/(-?\\d+)|guids/(.+))");

  private final HttpServer server;
  private final List<Entry> entries = new ArrayList<>();
  private final Map<String, List<Integer>> subjects = new HashMap<>();
  private final List<String> requests = new ArrayList<>();
  private @Nullable String authorization;
  private boolean down;
  private boolean readOnly;

  public SchemaRegistryStandIn() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::handle);
    server.start();
  }

  public String url() {
    return "http://localhost:" + server.getAddress().getPort();
  }

  /** Answers 401 from now on to a request without this login. */
  public synchronized void requireLogin(String user, String password) {
    authorization =
        "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
  }

  /** Answers 503 to everything while it is down. */
  public synchronized void setDown(boolean isDown) {
    down = isDown;
  }

  /** Answers 403 to registering while it is read-only. */
  public synchronized void setReadOnly(boolean isReadOnly) {
    readOnly = isReadOnly;
  }

  /** Adds a version to a subject, as another producer would but unchecked, and returns its id. */
  public int register(String subject, Schema schema) {
    return register(subject, "AVRO", schema.toString(), List.of());
  }

  /**
   * Does the same for any text.
   *
   * @param references the subjects to whose first versions it refers
   */
  public synchronized int register(
      String subject, String type, String text, List<String> references) {
    Entry entry =
        new Entry(
            type,
            text,
            references.stream()
                .map(name -> Map.<String, Object>of("name", name, "subject", name, "version", 1))
                .toList());
    if (!entries.contains(entry)) {
      entries.add(entry);
    }
    int id = entries.indexOf(entry) + 1;
    if (!versions(subject).contains(id)) {
      subjects.computeIfAbsent(subject, unused -> new ArrayList<>()).add(id);
    }
    return id;
  }

  /** Returns the ids of a subject's versions, oldest first. */
  public synchronized List<Integer> versions(String subject) {
    return List.copyOf(subjects.getOrDefault(subject, List.of()));
  }

  public synchronized Schema schema(int id) {
    return new Schema.Parser().parse(entries.get(id - 1).text());
  }

  public static UUID guid(int id) {
    return new UUID(1, id);
  }

  /** Returns the method and path of each request so far. */
  public synchronized List<String> requests() {
    return List.copyOf(requests);
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Reply reply = reply(exchange);
      byte[] body = JSON.writeValueAsBytes(reply.body());
      exchange.getResponseHeaders().set("Content-Type", "application/vnd.schemaregistry.v1+json");
      exchange.sendResponseHeaders(reply.status(), body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private synchronized Reply reply(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    requests.add(exchange.getRequestMethod() + " " + path);
    JsonNode body = JSON.readTree(exchange.getRequestBody());
    Matcher subject = SUBJECT.matcher(path);
    Matcher schema = SCHEMA.matcher(path);
    if (down) {
      return error(503, "Service Unavailable");
    } else if (authorization != null
        && !authorization.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
      return error(401, "Unauthorized");
    } else if (schema.matches()) {
      return byId(
          schema.group(1) != null
              ? Long.parseLong(schema.group(1))
              : UUID.fromString(schema.group(2)).getLeastSignificantBits());
    } else if (!subject.matches()) {
      return error(404, "HTTP 404 Not Found");
    }
    boolean isPost = exchange.getRequestMethod().equals("POST");
    List<Integer> ids = versions(subject.group(1));
    if (isPost && subject.group(2) != null) {
      return add(subject.group(1), body.path("schema").asText());
    } else if (ids.isEmpty()) {
      return error(40401, "Subject '" + subject.group(1) + "' not found.");
    } else if (exchange.getRequestMethod().equals("DELETE")) {
      subjects.remove(subject.group(1));
      return new Reply(200, IntStream.rangeClosed(1, ids.size()).toArray());
    } else if (isPost) {
      Schema wanted = new Schema.Parser().parse(body.path("schema").asText());
      return byId(ids.stream().filter(id -> schema(id).equals(wanted)).findFirst().orElse(0));
    } else if (subject.group(3) == null) {
      return new Reply(200, IntStream.rangeClosed(1, ids.size()).toArray());
    }
    int version = Integer.parseInt(subject.group(3));
    return version > ids.size() ? error(40402, "Version not found.") : byId(ids.get(version - 1));
  }

  private Reply byId(long id) {
    if (id < 1 || id > entries.size()) {
      return error(40403, "Schema not found");
    }
    Entry entry = entries.get((int) id - 1);
    Map<String, Object> body =
        new HashMap<>(Map.of("id", id, "schema", entry.text(), "references", entry.references()));
    if (!entry.type().equals("AVRO")) {
      body.put("schemaType", entry.type());
    }
    return new Reply(200, body);
  }

  private Reply add(String subject, String text) {
    if (readOnly) {
      return error(40301, "User is denied operation Write on Subject: " + subject);
    }
    Schema schema;
    try {
      schema = new Schema.Parser().parse(text);
    } catch (AvroRuntimeException e) {
      return error(42201, "Invalid schema: " + e.getMessage());
    }
    List<Integer> ids = versions(subject);
    if (!ids.isEmpty() && ids.stream().noneMatch(id -> schema(id).equals(schema))) {
      var faults =
          SchemaCompatibility.checkReaderWriterCompatibility(
                  schema, schema(ids.get(ids.size() - 1)))
              .getResult()
              .getIncompatibilities();
      if (!faults.isEmpty()) {
        return error(
            409,
            "Schema being registered is incompatible with an earlier schema: "
                + faults.get(0).getMessage());
      }
    }
    return new Reply(200, Map.of("id", register(subject, schema)));
  }

  private static Reply error(int code, String message) {
    return new Reply(
        code < 1000 ? code : code / 100, Map.of("error_code", code, "message", message));
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
