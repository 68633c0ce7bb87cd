package dev.outfall.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outfall.api.RefusedException;
import dev.outfall.formats.decode.BadValueException;
import java.io.IOException;
import java.io.Serializable;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.avro.Schema;

/** The calls of Confluent's schema registry that messages need. */
final class SchemaRegistry implements Serializable {
  private static final int NO_SUBJECT = 40401;
  private static final int NO_VERSION = 40402;
  private static final int NO_SCHEMA = 40403;
  private static final int READ_ONLY = 42205;
  private static final int MAX_REFERENCES = 100;

  /** Tasks get copies of this object, so what they learn is kept for the whole JVM. */
  private static final Map<List<Object>, Integer> IDS = recent(1000);

  private static final Map<List<Object>, Schema> SCHEMAS = recent(1000);

  private final RegistryHttp http;

  /** Keeps a declaration from using what another one learned with other rights. */
  private final UUID declaration = UUID.randomUUID();

  SchemaRegistry(List<RegistryAddress> servers) {
    http = new RegistryHttp(servers);
  }

  /** Returns a map that forgets the entries that were used longest ago. */
  static <K, V> Map<K, V> recent(int capacity) {
    return Collections.synchronizedMap(
        new LinkedHashMap<>(16, 0.75f, true) {
          @Override
          protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
            return size() > capacity;
          }
        });
  }

  /** Returns a schema's id under a subject, and first registers it if asked and allowed to. */
  int idOf(String subject, Schema schema, boolean register) throws IOException {
    List<Object> key = List.of(declaration, subject, schema.toString());
    Integer id = IDS.get(key);
    if (id == null) {
      id =
          register
              ? register(subject, schema)
              : lookUp(subject, schema, "schema.registry.register is false");
      IDS.put(key, id);
    }
    return id;
  }

  private int register(String subject, Schema schema) throws IOException {
    RegistryHttp.Answer answer =
        http.post(path(subject) + "/versions", Map.of("schema", schema.toString()));
    if (answer.status() == 403 || answer.errorCode() == READ_ONLY) {
      return lookUp(subject, schema, "it does not allow registering (" + answer.message() + ")");
    } else if (answer.status() == 409) {
      throw new RefusedException(
          http
              + " finds the columns incompatible with subject '"
              + subject
              + "': "
              + answer.message(),
          "cast the columns to the subject's types, write to a new topic, or relax the subject's"
              + " compatibility level");
    } else if (answer.status() == 422) {
      throw new RefusedException(
          http + " does not accept the schema for subject '" + subject + "': " + answer.message(),
          "the schema is " + schema);
    }
    return id(answer);
  }

  private int lookUp(String subject, Schema schema, String why) throws IOException {
    RegistryHttp.Answer answer = http.post(path(subject), Map.of("schema", schema.toString()));
    if (answer.errorCode() == NO_SUBJECT || answer.errorCode() == NO_SCHEMA) {
      throw new RefusedException(
          http + " lacks the columns' schema under subject '" + subject + "', and " + why,
          "register this schema there: " + schema);
    }
    return id(answer);
  }

  private int id(RegistryHttp.Answer answer) {
    if (answer.status() != 200 || !answer.body().path("id").isInt()) {
      throw http.failure(answer);
    }
    return answer.body().path("id").intValue();
  }

  /**
   * Returns a writer's schema, or nothing if the registry says that it has none by that name.
   *
   * @param name an Integer id or a UUID
   * @throws BadValueException if it is not an Avro schema that can be read
   */
  Optional<Schema> find(Object name) throws IOException, BadValueException {
    List<Object> key = List.of(declaration, name);
    Schema schema = SCHEMAS.get(key);
    if (schema == null) {
      RegistryHttp.Answer answer =
          http.get((name instanceof UUID ? "/schemas/guids/" : "/schemas/ids/") + name);
      // A registry from before GUIDs does not know the path.
      if (answer.errorCode() == NO_SCHEMA || (name instanceof UUID && answer.errorCode() == 404)) {
        return Optional.empty();
      }
      List<String> texts = new ArrayList<>();
      collect(answer, new HashSet<>(), texts);
      schema = AvroTypes.parse(texts);
      SCHEMAS.put(key, schema);
    }
    return Optional.of(schema);
  }

  /** Adds the texts of the schemas that one refers to, and then its own. */
  private void collect(RegistryHttp.Answer answer, Set<String> seen, List<String> texts)
      throws IOException, BadValueException {
    if (answer.status() != 200 || !answer.body().path("schema").isTextual()) {
      throw http.failure(answer);
    }
    String type = answer.body().path("schemaType").asText("AVRO");
    if (!type.equals("AVRO")) {
      throw new BadValueException(
          "the schema is of type " + type + ", not Avro", "read the topic with format = 'bytes'");
    }
    for (JsonNode reference : answer.body().path("references")) {
      String subject = reference.path("subject").asText();
      int version = reference.path("version").asInt();
      String path = path(subject) + "/versions/" + version + "?deleted=true";
      if (seen.add(path)) {
        if (seen.size() > MAX_REFERENCES) {
          throw new BadValueException(
              "the schema refers to more than " + MAX_REFERENCES + " others", null);
        }
        RegistryHttp.Answer referred = http.get(path);
        if (referred.errorCode() == NO_SUBJECT || referred.errorCode() == NO_VERSION) {
          throw new RefusedException(
              http
                  + " lacks version "
                  + version
                  + " of subject '"
                  + subject
                  + "', to which a schema refers",
              "restore that version in the registry");
        }
        collect(referred, seen, texts);
      }
    }
    texts.add(answer.body().path("schema").textValue());
  }

  boolean hasSubject(String subject) throws IOException {
    RegistryHttp.Answer answer = http.get(path(subject) + "/versions");
    if (answer.status() != 200 && answer.errorCode() != NO_SUBJECT) {
      throw http.failure(answer);
    }
    return answer.status() == 200;
  }

  /** Removes a subject for good, which a registry does only once it is marked as deleted. */
  void delete(String subject) throws IOException {
    for (String way : List.of("", "?permanent=true")) {
      RegistryHttp.Answer answer = http.delete(path(subject) + way);
      if (answer.status() != 200 && answer.errorCode() != NO_SUBJECT) {
        throw http.failure(answer);
      }
    }
  }

  private static String path(String subject) {
    return "/subjects/" + URLEncoder.encode(subject, UTF_8).replace("+", "%20");
  }

  @Override
  public String toString() {
    return http.toString();
  }
}
