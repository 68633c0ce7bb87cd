package dev.outfall.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outfall.api.connector.Connector;
import dev.outfall.api.option.Option;
import dev.outfall.engine.plan.CommonOptions;
import dev.outfall.engine.plan.Connectors;
import dev.outfall.language.spec.SpecKeys;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes the JSON Schema of a spec from the options' declarations, for editors. */
final class SpecSchema {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private SpecSchema() {}

  static ObjectNode of(Connectors connectors) {
    ObjectNode schema =
        JSON.objectNode()
            .put("$schema", "http://json-schema.org/draft-07/schema#")
            .put("title", "Outfall data flow spec");
    schema.setAll(
        object(
            SpecKeys.SPEC,
            Map.of(
                "settings", options(CommonOptions.OF_PIPELINES),
                "sources", named(reference("source")),
                "views", named(text()),
                "flows", list(flow())),
            "flows"));
    ObjectNode definitions = schema.putObject("definitions");
    definitions
        .putObject("value")
        .putArray("type")
        .add("string")
        .add("number")
        .add("boolean")
        .add("array");
    definitions.set("columns", named(either(text(), object(SpecKeys.COLUMN, Map.of(), "type"))));
    definitions.set(
        "expectations",
        list(
            object(
                SpecKeys.EXPECTATION,
                Map.of("on_violation", choice(SpecKeys.VIOLATIONS)),
                "name",
                "expect")));
    definitions.set("source", source(connectors));
    definitions.set("target", target(connectors));
    return schema;
  }

  private static ObjectNode flow() {
    ObjectNode flag = JSON.objectNode().put("type", "boolean");
    ObjectNode scdType = JSON.objectNode();
    scdType.putArray("enum").add(1).add(2);
    return object(
        SpecKeys.FLOW,
        Map.of(
            "source", either(text(), reference("source")),
            "target", either(text(), reference("target")),
            "expectations", reference("expectations"),
            "once", flag,
            "auto_cdc",
                object(
                    SpecKeys.AUTO_CDC,
                    Map.of(
                        "keys",
                        names(),
                        "sequence_by",
                        names(),
                        "ignore_null_updates",
                        flag,
                        "columns",
                        names(),
                        "columns_except",
                        names(),
                        "scd_type",
                        scdType,
                        "track_history_on",
                        names(),
                        "track_history_except",
                        names()),
                    "keys",
                    "sequence_by")),
        "target");
  }

  private static ObjectNode source(Connectors connectors) {
    ObjectNode source =
        object(
            SpecKeys.SOURCE,
            Map.of(
                "connector", choice(connectors.sources().stream().map(Connector::name).toList()),
                "columns", reference("columns"),
                "watermark", object(SpecKeys.WATERMARK, Map.of(), "column"),
                "options", JSON.objectNode().put("type", "object")),
            "connector");
    connectors
        .sources()
        .forEach(
            connector ->
                addCase(source, "connector", connector.name(), Connectors.allOptions(connector)));
    return source;
  }

  private static ObjectNode target(Connectors connectors) {
    List<String> tables = List.of(SpecKeys.STREAMING_TABLE, SpecKeys.MATERIALIZED_VIEW);
    ObjectNode target =
        object(
            SpecKeys.TABLE,
            Map.of(
                "type",
                    choice(
                        Stream.concat(
                                tables.stream(), connectors.sinks().stream().map(Connector::name))
                            .toList()),
                "options", JSON.objectNode().put("type", "object"),
                "expectations", reference("expectations"),
                "columns", reference("columns"),
                "partitioned_by", names(),
                "cluster_by", names(),
                "properties", named(reference("value"))),
            "name",
            "type");
    tables.forEach(type -> addCase(target, "type", type, CommonOptions.OF_TABLES));
    connectors
        .sinks()
        .forEach(
            connector ->
                addCase(target, "type", connector.name(), Connectors.allOptions(connector)));
    return target;
  }

  private static void addCase(ObjectNode owner, String key, String value, List<Option<?>> options) {
    ObjectNode branch = owner.withArrayProperty("allOf").addObject();
    branch.putObject("if").putObject("properties").putObject(key).put("const", value);
    branch
        .putObject("then")
        .putObject("properties")
        .set(
            "options",
            options(
                options.stream().filter(option -> !option.name().equals("connector")).toList()));
  }

  /** A value may be a variable, or be in another letter case, so the choices are only examples. */
  private static ObjectNode options(List<Option<?>> options) {
    ObjectNode schema = JSON.objectNode().put("type", "object").put("additionalProperties", false);
    for (Option<?> option : options) {
      for (String spelling : option.spellings()) {
        ObjectNode value =
            spelling.contains("*")
                ? schema
                    .withObjectProperty("patternProperties")
                    .putObject("^" + spelling.replace(".", "\\.").replace("*", ".+") + "$")
                : schema.withObjectProperty("properties").putObject(spelling);
        value.put(
            "description",
            spelling.equals(option.name())
                ? option.description() + " Takes " + option.type().expected() + "."
                : "Another name for `" + option.name() + "`.");
        value.putArray("type").add("string").add("number").add("boolean").add("array");
        option.defaultText().ifPresent(text -> value.put("default", text));
        option.type().choices().forEach(choice -> value.withArrayProperty("examples").add(choice));
      }
      if (option.isRequired()) {
        ArrayNode spellings = schema.withArrayProperty("allOf").addObject().putArray("anyOf");
        option
            .spellings()
            .forEach(spelling -> spellings.addObject().putArray("required").add(spelling));
      }
    }
    return schema;
  }

  /** Takes the keys' schemas, where they are not plain text. */
  private static ObjectNode object(
      List<String> keys, Map<String, ObjectNode> schemas, String... required) {
    ObjectNode schema = JSON.objectNode().put("type", "object").put("additionalProperties", false);
    keys.forEach(
        key -> schema.withObjectProperty("properties").set(key, schemas.getOrDefault(key, text())));
    Arrays.stream(required).forEach(schema.putArray("required")::add);
    return schema;
  }

  private static ObjectNode named(ObjectNode values) {
    return JSON.objectNode().put("type", "object").set("additionalProperties", values);
  }

  private static ObjectNode list(ObjectNode items) {
    return JSON.objectNode().put("type", "array").set("items", items);
  }

  private static ObjectNode names() {
    return either(text(), list(text()));
  }

  private static ObjectNode text() {
    return JSON.objectNode().put("type", "string");
  }

  private static ObjectNode reference(String definition) {
    return JSON.objectNode().put("$ref", "#/definitions/" + definition);
  }

  private static ObjectNode either(ObjectNode one, ObjectNode other) {
    return JSON.objectNode().set("anyOf", JSON.arrayNode().add(one).add(other));
  }

  private static ObjectNode choice(List<String> words) {
    ObjectNode schema = JSON.objectNode();
    words.forEach(schema.putArray("enum")::add);
    return schema;
  }
}
