package dev.outfall.formats.avro;

import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Context;
import dev.outfall.api.option.Options;
import dev.outfall.formats.encode.RowEncoder;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.message.MessageFormat;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;

/**
 * Avro messages in Confluent's wire format: a zero byte, the schema's id in a registry, and the
 * record. It can be sent to tasks. The registry's failures are thrown as an {@link OutageException}
 * or a {@link RefusedException}; let them pass.
 */
public final class AvroMessages implements Serializable {
  private final SchemaRegistry registry;
  private final boolean register;

  AvroMessages(SchemaRegistry registry, boolean register) {
    this.registry = registry;
    this.register = register;
  }

  /**
   * Reads the {@link AvroOptions} and reports what is wrong with them, touching nothing outside. A
   * sink also calls {@link AvroSchemas#check}.
   */
  public static AvroMessages of(Context context) {
    Options options = context.options();
    List<RegistryAddress> servers = options.find(AvroOptions.REGISTRY).orElse(List.of());
    if (servers.isEmpty()) {
      context.refuse(
          AvroOptions.REGISTRY,
          "Avro messages need the option 'schema.registry'",
          "add schema.registry = 'http://HOST:8081'");
    }
    Optional<String> user = options.find(AvroOptions.USER);
    Optional<String> password = options.find(AvroOptions.PASSWORD);
    if (user.isPresent() != password.isPresent()) {
      context.refuse(
          user.isPresent() ? AvroOptions.USER : AvroOptions.PASSWORD,
          "the schema registry's user and password go together",
          "set both schema.registry.user and schema.registry.password");
    } else if (user.isPresent()) {
      if (servers.stream().anyMatch(server -> server.login() != null)) {
        context.refuse(
            AvroOptions.USER, "the URL in schema.registry has a login too", "remove one of them");
      }
      String login = user.get() + ":" + password.orElseThrow();
      servers = servers.stream().map(server -> new RegistryAddress(server.url(), login)).toList();
    }
    return new AvroMessages(new SchemaRegistry(servers), options.get(AvroOptions.REGISTER));
  }

  /**
   * Returns an encoder of keys, for one thread. The first call in a JVM registers or looks up the
   * schema under the subject {@code TOPIC-key}. The bytes depend on the chosen columns alone.
   */
  public RowEncoder keyEncoder(String topic, Selection columns) throws IOException {
    return encoder(topic + "-key", "Key", columns);
  }

  /** Does the same for values, under the subject {@code TOPIC-value}. */
  public RowEncoder valueEncoder(String topic, Selection columns) throws IOException {
    return encoder(topic + "-value", "Value", columns);
  }

  /** Tells whether an encoder registers its schema, rather than only looking it up. */
  public boolean registers() {
    return register;
  }

  /** Names, for messages, what {@link #deleteSubjects} removes. */
  public String describeSubjects(String topic) {
    return "subjects '" + topic + "-key' and '" + topic + "-value' of " + registry;
  }

  /** Removes a topic's subjects for good. A missing one is no error. */
  public void deleteSubjects(String topic) throws IOException {
    registry.delete(topic + "-key");
    registry.delete(topic + "-value");
  }

  private RowEncoder encoder(String subject, String name, Selection columns) throws IOException {
    Schema schema = AvroSchemas.of(columns.columns(), name);
    int id = registry.idOf(subject, schema, register);
    return new AvroRowEncoder(
        columns, ByteBuffer.allocate(1 + Integer.BYTES).putInt(1, id).array());
  }

  /**
   * Returns the format of keys or values, which decodes each by the schema that it was written
   * with.
   *
   * @param topics those that are read, as far as they are known; their subjects tell a record with
   *     a wrong id from a wrong registry
   */
  public MessageFormat format(List<String> topics) {
    List<String> known = List.copyOf(topics);
    return (columns, warnings) -> new AvroMessageDecoder(registry, known, columns, warnings);
  }
}
