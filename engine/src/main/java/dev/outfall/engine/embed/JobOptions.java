package dev.outfall.engine.embed;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.Place;
import dev.outfall.api.RefusedException;
import dev.outfall.api.model.Pipeline;
import dev.outfall.api.model.Setting;
import dev.outfall.api.model.SinkDefinition;
import dev.outfall.api.model.Text;
import dev.outfall.api.run.Launch;
import dev.outfall.engine.Engine;
import dev.outfall.engine.plan.CommonOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;

/**
 * The options of a job's {@code writeStream()}, read as a pipeline that has one sink and nothing
 * else.
 */
final class JobOptions {
  private static final Place PLACE = new Place("writeStream", "", 0, 0);
  private static final Text SINK = new Text("job", PLACE);

  private final Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final String checkpoint;

  JobOptions(Map<String, String> given) {
    options.putAll(given);
    options.remove("queryName");
    String location = options.remove("checkpointLocation");
    if (location == null) {
      throw new RefusedException(
          "format(\"outfall\") needs the option 'checkpointLocation'",
          "it keeps its outbox there, beside Spark's checkpoint");
    }
    checkpoint = location.replaceFirst("/+$", "");
    if (!options.containsKey(CommonOptions.PIPELINE_NAME.name())) {
      throw new RefusedException(
          "format(\"outfall\") needs the option 'pipeline.name'",
          "the destination keeps the job's receipts under that name, so choose one that no other"
              + " job has");
    }
  }

  Engine engine(SparkSession spark) {
    Map<Boolean, List<Setting>> isOfPipeline =
        options.entrySet().stream()
            .map(
                option ->
                    new Setting(
                        new Text(option.getKey(), PLACE), new Text(option.getValue(), PLACE)))
            .collect(
                Collectors.partitioningBy(
                    option ->
                        CommonOptions.OF_PIPELINES.stream()
                            .anyMatch(known -> known.match(option.name().value()).isPresent())));
    // The job's query is no part of the model, so nothing is to be said about what feeds the sink.
    Pipeline pipeline =
        new Pipeline(
            Path.of("").toAbsolutePath(),
            requireNonNull(isOfPipeline.get(true)),
            List.of(),
            List.of(),
            List.of(),
            List.of(new SinkDefinition(SINK, List.of(), requireNonNull(isOfPipeline.get(false)))),
            List.of(),
            List.of(SINK),
            List.of());
    return EngineLauncher.engine(
        pipeline, new Launch(checkpoint + "/outfall", Map.of(), Optional.of(spark), List.of()));
  }

  String checkpoint() {
    return checkpoint;
  }
}
