package dev.outfall.language.spec;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.InvalidPipelineException;
import dev.outfall.api.Spelling;
import dev.outfall.api.model.Expectation;
import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.model.Pipeline;
import dev.outfall.api.model.Query;
import dev.outfall.api.model.Setting;
import dev.outfall.api.model.SinkDefinition;
import dev.outfall.api.model.SourceDefinition;
import dev.outfall.api.model.TableDefinition;
import dev.outfall.api.model.Text;
import dev.outfall.api.model.ViewDefinition;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a spec into the model. */
public final class SpecPipeline {
  /** A flow whose target is known by name, and declared here if it has an object. */
  private record Flow(
      SpecObject object, Optional<Text> source, Text target, Optional<SpecObject> declaration) {}

  private final List<SourceDefinition> sources = new ArrayList<>();
  private final List<ViewDefinition> views = new ArrayList<>();
  private final List<TableDefinition> tables = new ArrayList<>();
  private final List<SinkDefinition> sinks = new ArrayList<>();
  private final List<FlowDefinition> flows = new ArrayList<>();
  private final List<Text> unreadable = new ArrayList<>();
  private final List<Diagnostic> problems = new ArrayList<>();

  private SpecPipeline() {}

  /**
   * Reads a spec: JSON if the file's name ends so, and otherwise YAML. Problems in the text are in
   * the result.
   */
  public static Pipeline parse(Path folder, String fileName, String content) {
    SpecPipeline spec = new SpecPipeline();
    String text = content.replaceFirst("^\uFEFF", "");
    List<Setting> settings = List.of();
    try {
      Node root =
          fileName.toLowerCase(Locale.ROOT).endsWith(".json")
              ? JsonNodes.read(fileName, text)
              : YamlNodes.read(fileName, text);
      settings =
          spec.read(new SpecObject("the spec", root, spec.problems::add).with(SpecKeys.SPEC));
    } catch (InvalidPipelineException e) {
      spec.problems.addAll(e.diagnostics());
    }
    return new Pipeline(
        folder.toAbsolutePath().normalize(),
        settings,
        List.copyOf(spec.sources),
        List.copyOf(spec.views),
        List.copyOf(spec.tables),
        List.copyOf(spec.sinks),
        List.copyOf(spec.flows),
        List.copyOf(spec.unreadable),
        List.copyOf(spec.problems));
  }

  private List<Setting> read(SpecObject spec) {
    spec.object("sources")
        .fields()
        .forEach(
            field ->
                addSource(
                    field.name(), spec.child("source '" + field.name() + "'", field.value())));
    SpecObject named = spec.object("views");
    named
        .fields()
        .forEach(
            field ->
                named
                    .require(field.name().key())
                    .flatMap(unused -> named.sql(field.name().key()))
                    .ifPresentOrElse(
                        sql -> views.add(new ViewDefinition(field.name(), Query.sql(sql))),
                        () -> unreadable.add(field.name())));
    List<Flow> all =
        spec.items("flows").stream()
            .flatMap(item -> flow(spec.child("a flow", item).with(SpecKeys.FLOW)).stream())
            .toList();
    if (all.isEmpty() && problems.isEmpty()) {
      spec.report(
          spec.place(),
          "the spec has no flows",
          "add 'flows', a list in which each has a source and a target");
    }
    Map<String, List<Flow>> byTarget =
        all.stream().collect(Collectors.groupingBy(flow -> flow.target().key()));
    all.forEach(flow -> add(flow, requireNonNull(byTarget.get(flow.target().key()))));
    checkSources(all);
    return spec.settings("settings");
  }

  private void addSource(Text name, SpecObject source) {
    SpecParts.source(name, source.with(SpecKeys.SOURCE))
        .ifPresentOrElse(sources::add, () -> unreadable.add(name));
  }

  private Optional<Flow> flow(SpecObject flow) {
    Optional<SpecObject> ownSource = inline(flow, "source");
    Optional<Text> source =
        ownSource.isPresent()
            ? ownSource.get().require("name")
            : flow.find("query").isPresent() ? flow.text("source") : flow.require("source");
    ownSource.ifPresent(declared -> source.ifPresent(name -> addSource(name, declared)));
    Optional<SpecObject> declaration = inline(flow, "target");
    return (declaration.isPresent() ? declaration.get().require("name") : flow.require("target"))
        .map(target -> new Flow(flow, source, target, declaration));
  }

  private static Optional<SpecObject> inline(SpecObject flow, String key) {
    return flow.find(key).filter(Node.Fields.class::isInstance).map(unused -> flow.object(key));
  }

  private void add(Flow flow, List<Flow> intoSameTarget) {
    SpecObject object = flow.object();
    String type =
        intoSameTarget.stream()
            .flatMap(other -> other.declaration().stream())
            .findFirst()
            .flatMap(target -> target.find("type"))
            .map(
                node ->
                    node instanceof Node.Scalar word
                        ? word.value().toLowerCase(Locale.ROOT).replace(' ', '_')
                        : "")
            .orElse("");
    boolean isView = type.equals(SpecKeys.MATERIALIZED_VIEW);
    boolean isTable = isView || type.equals(SpecKeys.STREAMING_TABLE);
    boolean once = object.isTrue("once");
    Optional<Text> name = object.text("name");
    Optional<FlowDefinition.Form> form = form(flow, !isTable && name.isEmpty());
    Optional<Query> query =
        object
            .sql("query")
            .map(Query::sql)
            .or(
                () ->
                    flow.source()
                        .map(
                            source ->
                                Query.allOf(
                                    source,
                                    !isView
                                        && !once
                                        && form.filter(FlowDefinition.From.class::isInstance)
                                            .isEmpty())));
    if (intoSameTarget.size() > 1 && !object.items("expectations").isEmpty()) {
      object.report(
          object.items("expectations").get(0).place(),
          "expectations check every row of '" + flow.target() + "', which has several flows",
          "move them under 'target'");
    }
    if (name.isEmpty()
        && !flow.equals(
            intoSameTarget.stream()
                .filter(other -> other.object().find("name").isEmpty())
                .findFirst()
                .orElse(flow))) {
      object.report(
          object.place(), "a further flow into '" + flow.target() + "' needs a 'name'", null);
    } else if (isView
        && (intoSameTarget.size() > 1 || once || object.find("auto_cdc").isPresent())) {
      object.report(
          object.place(),
          "materialized view '" + flow.target() + "' has just one query",
          "use a streaming_table for several flows, 'once' or 'auto_cdc'");
    } else if (!isView && query.isPresent() && form.isPresent()) {
      flows.add(
          new FlowDefinition(name.orElse(flow.target()), flow.target(), query.get(), form.get()));
    }
    flow.declaration()
        .ifPresent(
            target ->
                declare(
                    flow,
                    target.with(isTable ? SpecKeys.TABLE : SpecKeys.SINK),
                    isTable,
                    query.filter(unused -> isView)));
  }

  private static Optional<FlowDefinition.Form> form(Flow flow, boolean isSinksOwn) {
    SpecObject object = flow.object();
    if (object.find("auto_cdc").isPresent()) {
      if (object.isTrue("once")) {
        object.report(object.place(), "'once' does not go with 'auto_cdc'", "remove one of them");
      }
      return SpecParts.autoCdc(object.object("auto_cdc").with(SpecKeys.AUTO_CDC));
    } else if (object.isTrue("once")) {
      return Optional.of(new FlowDefinition.InsertOnce());
    }
    return isSinksOwn && object.find("query").isEmpty()
        ? flow.source().map(FlowDefinition.From::new)
        : Optional.of(new FlowDefinition.Insert());
  }

  private void declare(Flow flow, SpecObject target, boolean isTable, Optional<Query> viewQuery) {
    List<Expectation> expectations =
        Stream.of(flow.object(), target)
            .flatMap(owner -> SpecParts.expectations(owner).stream())
            .toList();
    Optional<Text> type = target.require("type");
    Optional<String> meant =
        type.filter(unused -> !isTable)
            .flatMap(
                word ->
                    Spelling.nearest(
                        word.value(),
                        List.of(SpecKeys.STREAMING_TABLE, SpecKeys.MATERIALIZED_VIEW)));
    meant.ifPresent(
        word ->
            target.report(
                type.orElseThrow().place(),
                "there is no type of target '" + type.orElseThrow() + "'",
                "did you mean '" + word + "'?"));
    if (type.isEmpty() || meant.isPresent()) {
      unreadable.add(flow.target());
    } else if (isTable) {
      tables.add(
          new TableDefinition(
              flow.target(),
              viewQuery,
              SpecParts.columns(target),
              expectations,
              target.names("partitioned_by"),
              target.names("cluster_by"),
              target.text("comment").map(Text::value),
              target.settings("properties"),
              target.settings("options")));
    } else {
      sinks.add(
          new SinkDefinition(flow.target(), expectations, SpecParts.options(type.get(), target)));
    }
  }

  /** The planner sees only a flow's query, and takes a flow with no name for its target's own. */
  private void checkSources(List<Flow> all) {
    List<String> readable =
        Stream.of(
                sources.stream().map(SourceDefinition::name),
                views.stream().map(ViewDefinition::name),
                tables.stream().map(TableDefinition::name),
                unreadable.stream())
            .flatMap(names -> names)
            .map(Text::key)
            .toList();
    Set<String> declared =
        all.stream()
            .filter(flow -> flow.declaration().isPresent())
            .map(flow -> flow.target().key())
            .collect(Collectors.toSet());
    for (Flow flow : all) {
      flow.source()
          .filter(
              source ->
                  flow.object().find("query").isPresent()
                      && !readable.contains(source.key())
                      && !source.key().equals("dead_letters"))
          .ifPresent(
              source ->
                  flow.object()
                      .report(
                          source.place(),
                          "the source '" + source + "' is not declared",
                          Spelling.hint(source.value(), readable)));
      if (!declared.contains(flow.target().key()) && flow.object().find("name").isEmpty()) {
        flow.object()
            .report(
                flow.target().place(),
                "the target '" + flow.target() + "' is not declared",
                "in one flow, give the target as an object with 'name' and 'type'");
      }
    }
  }
}
