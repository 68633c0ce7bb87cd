package dev.outfall.engine.drill;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.Place;
import dev.outfall.api.RefusedException;
import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.model.Pipeline;
import dev.outfall.api.model.Setting;
import dev.outfall.api.model.SinkDefinition;
import dev.outfall.api.model.SourceDefinition;
import dev.outfall.api.model.TableDefinition;
import dev.outfall.api.model.Text;
import dev.outfall.api.model.ViewDefinition;
import dev.outfall.api.option.Option;
import dev.outfall.engine.Engine;
import dev.outfall.engine.EngineSettings;
import dev.outfall.engine.plan.CommonOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Turns a pipeline into a scratch copy: another name, another storage, and only the redirected
 * sinks. It can be sent to another process, which applies it to the same text.
 *
 * @param sinks by key, those that stay
 * @param fingerprint of the text for which the detours were worked out
 */
public record Staging(String name, Path storage, Map<String, Detour> sinks, String fingerprint) {
  private static final Place NOWHERE = new Place("drill", "", 0, 0);

  /**
   * A change to one sink's options.
   *
   * @param dropped the names as the user wrote them
   */
  public record Detour(Set<String> dropped, Map<String, String> added) {
    static Detour of(List<Setting> written, Map<Option<?>, String> replacements) {
      return new Detour(
          written.stream()
              .map(setting -> setting.name().value())
              .filter(
                  name ->
                      replacements.keySet().stream()
                          .anyMatch(option -> option.match(name).isPresent()))
              .collect(Collectors.toSet()),
          replacements.entrySet().stream()
              .collect(Collectors.toMap(entry -> entry.getKey().name(), Map.Entry::getValue)));
    }

    private List<Setting> apply(List<Setting> written) {
      return Stream.concat(
              written.stream().filter(setting -> !dropped.contains(setting.name().value())),
              added.entrySet().stream()
                  .map(
                      entry ->
                          new Setting(
                              new Text(entry.getKey(), NOWHERE),
                              new Text(entry.getValue().replace("${", "$${"), NOWHERE))))
          .toList();
    }
  }

  /** Returns the engine of the scratch copy. It takes all but the storage from the settings. */
  public Engine engine(Pipeline configured, EngineSettings settings) {
    return new Engine(apply(configured), settings.withStorage(storage));
  }

  static String fingerprint(Pipeline pipeline) {
    String texts =
        Stream.of(
                pipeline.settings().stream().map(Setting::name),
                pipeline.sources().stream().map(SourceDefinition::name),
                pipeline.views().stream().map(ViewDefinition::name),
                pipeline.tables().stream().map(TableDefinition::name),
                pipeline.sinks().stream().map(SinkDefinition::name),
                pipeline.flows().stream().map(FlowDefinition::name))
            .flatMap(names -> names)
            .map(name -> name.place().text())
            .distinct()
            .collect(Collectors.joining("\0"));
    return UUID.nameUUIDFromBytes(texts.getBytes(UTF_8)).toString();
  }

  private Pipeline apply(Pipeline configured) {
    // An edited sink might have an option that the detour leaves pointing at a real target.
    if (!fingerprint(configured).equals(fingerprint)) {
      throw new RefusedException("the pipeline was edited during the drill", "drill again");
    }
    List<SinkDefinition> kept = new ArrayList<>();
    Set<String> skipped = new HashSet<>();
    for (SinkDefinition sink : configured.sinks()) {
      Detour detour = sinks.get(sink.name().key());
      if (detour == null) {
        skipped.add(sink.name().key());
      } else {
        kept.add(
            new SinkDefinition(sink.name(), sink.expectations(), detour.apply(sink.options())));
      }
    }
    return new Pipeline(
        configured.folder(),
        Detour.of(configured.settings(), Map.of(CommonOptions.PIPELINE_NAME, name))
            .apply(configured.settings()),
        configured.sources(),
        configured.views(),
        configured.tables(),
        kept,
        configured.flows().stream().filter(flow -> !skipped.contains(flow.target().key())).toList(),
        configured.unreadable(),
        configured.problems());
  }
}
