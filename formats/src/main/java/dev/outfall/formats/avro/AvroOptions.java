package dev.outfall.formats.avro;

import dev.outfall.api.connector.Context;
import dev.outfall.api.option.Option;
import dev.outfall.api.option.ValueType;
import java.util.List;

/** The options of Avro messages, for every connector that reads or writes them. */
public final class AvroOptions {
  static final Option<List<RegistryAddress>> REGISTRY =
      Option.of(
              "schema.registry",
              ValueType.of(
                  "one or more URLs such as 'https://registry:8081', separated by commas",
                  RegistryAddress::parseAll),
              "Avro: the URL of a Confluent-compatible schema registry, which may hold"
                  + " `user:password@`. Of several, the first that answers is used.")
          .alias("schema.registry.url", "schema_registry", "schema_registry_url")
          .secret(Option.Secrecy.CREDENTIALS_INSIDE);

  static final Option<String> USER =
      Option.of(
              "schema.registry.user",
              ValueType.TEXT,
              "Avro: the user or API key for the schema registry.")
          .alias("schema.registry.username")
          .secret(Option.Secrecy.WHOLE);

  static final Option<String> PASSWORD =
      Option.of(
              "schema.registry.password",
              ValueType.TEXT,
              "Avro: the password or API secret for the schema registry.")
          .secret(Option.Secrecy.WHOLE);

  static final Option<Boolean> REGISTER =
      Option.of(
              "schema.registry.register",
              ValueType.BOOLEAN,
              "Avro: whether to register the sink's schemas. If `false`, they must be registered"
                  + " already.")
          .alias("auto.register.schemas")
          .orElse("true");

  /** What a source lists among its own options. */
  public static final List<Option<?>> OF_SOURCE = List.of(REGISTRY, USER, PASSWORD);

  /** What a sink lists among its own options. */
  public static final List<Option<?>> OF_SINK = List.of(REGISTRY, USER, PASSWORD, REGISTER);

  private AvroOptions() {}

  /** Refuses each of these options that is given, where the format is not Avro. */
  public static void refuseAll(Context context) {
    for (Option<?> option : OF_SINK) {
      if (context.options().isGiven(option)) {
        context.refuse(
            option, "'" + option + "' applies only to Avro", "remove it, or set format = 'avro'");
      }
    }
  }
}
