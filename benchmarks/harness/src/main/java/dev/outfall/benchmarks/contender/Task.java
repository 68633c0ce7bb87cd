package dev.outfall.benchmarks.contender;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * One run of a job.
 *
 * @param folder an empty one, for the run's state and output
 * @param settings where the input and the destination are
 */
public record Task(Job job, Path folder, Map<String, String> settings) {
  public Task with(Map<String, String> more) {
    Map<String, String> all = new LinkedHashMap<>(settings);
    all.putAll(more);
    return new Task(job, folder, all);
  }

  String setting(String name) {
    return requireNonNull(settings.get(name), name);
  }
}
