package dev.outfall.engine.embed;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.Place;
import dev.outfall.api.RefusedException;
import dev.outfall.api.model.ColumnDefinition;
import dev.outfall.api.model.DatasetQuery;
import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.model.Pipeline;
import dev.outfall.api.model.Query;
import dev.outfall.api.model.Setting;
import dev.outfall.api.model.SourceDefinition;
import dev.outfall.api.model.Text;
import dev.outfall.api.model.ViewDefinition;
import dev.outfall.engine.spark.ForeignStreams;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Declares a {@code spark} source for each stream in the Datasets that a caller has given, so that
 * it is read like any other.
 */
final class GivenStreams {
  private final List<SourceDefinition> sources;
  private final List<Diagnostic> problems;

  private GivenStreams(Pipeline pipeline) {
    sources = new ArrayList<>(pipeline.sources());
    problems = new ArrayList<>(pipeline.problems());
  }

  static Pipeline declareIn(Pipeline pipeline) {
    GivenStreams streams = new GivenStreams(pipeline);
    List<FlowDefinition> flows =
        pipeline.flows().stream()
            .map(
                flow ->
                    new FlowDefinition(
                        flow.name(),
                        flow.target(),
                        streams.declare(flow.name(), flow.query()),
                        flow.form()))
            .toList();
    List<ViewDefinition> views =
        pipeline.views().stream()
            .map(
                view -> new ViewDefinition(view.name(), streams.declare(view.name(), view.query())))
            .toList();
    return new Pipeline(
        pipeline.folder(),
        pipeline.settings(),
        List.copyOf(streams.sources),
        views,
        pipeline.tables(),
        pipeline.sinks(),
        flows,
        pipeline.unreadable(),
        List.copyOf(streams.problems));
  }

  private Query declare(Text owner, Query query) {
    if (!(query.code().orElse(null) instanceof DatasetQuery.Given given)) {
      return query;
    }
    try {
      List<ForeignStreams.Reading> readings = ForeignStreams.readings(given.rows());
      IntFunction<String> name =
          i -> owner.value() + "_input" + (i == 0 ? "" : String.valueOf(i + 1));
      IntStream.range(0, readings.size())
          .forEach(i -> sources.add(source(name.apply(i), readings.get(i), query.text().place())));
      return new Query(
          query.text(),
          Optional.of(
              inputs ->
                  ForeignStreams.replace(
                      inputs.spark(), given.rows(), i -> inputs.stream(name.apply(i)))));
    } catch (RefusedException e) {
      problems.add(
          new Diagnostic(
              query.text().place(), "'" + owner + "': " + e.getMessage(), e.hint().orElse(null)));
      return query;
    }
  }

  private static SourceDefinition source(String name, ForeignStreams.Reading reading, Place place) {
    Map<String, String> options =
        new TreeMap<>(Map.of("connector", "spark", "format", reading.format()));
    reading
        .options()
        .forEach((option, value) -> options.put("option." + option, value.replace("${", "$${")));
    return new SourceDefinition(
        new Text(name, place),
        ColumnDefinition.allOf(reading.columns().asNullable(), text -> new Text(text, place)),
        Optional.empty(),
        options.entrySet().stream()
            .map(
                option ->
                    new Setting(
                        new Text(option.getKey(), place), new Text(option.getValue(), place)))
            .toList());
  }
}
