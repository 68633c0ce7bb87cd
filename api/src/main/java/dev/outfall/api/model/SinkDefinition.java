package dev.outfall.api.model;

import dev.outfall.api.sink.BatchFunction;
import java.util.List;
import java.util.Optional;

/**
 * A sink. Its rows come from the flows that name it.
 *
 * @param function what a {@code foreach_batch} sink calls, if it was given in Java
 */
public record SinkDefinition(
    Text name,
    List<Expectation> expectations,
    List<Setting> options,
    Optional<BatchFunction> function) {
  public SinkDefinition(Text name, List<Expectation> expectations, List<Setting> options) {
    this(name, expectations, options, Optional.empty());
  }
}
