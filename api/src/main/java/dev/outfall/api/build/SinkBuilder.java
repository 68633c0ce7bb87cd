package dev.outfall.api.build;

import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.model.Query;
import dev.outfall.api.model.SinkDefinition;
import dev.outfall.api.model.Text;
import dev.outfall.api.sink.BatchFunction;
import java.util.List;
import java.util.Optional;

/** Declares a sink. With neither {@code from} nor {@code as}, flows feed it. */
public final class SinkBuilder extends TargetBuilder<SinkBuilder> {
  private final Optional<BatchFunction> function;
  private Optional<FlowDefinition> flow = Optional.empty();

  SinkBuilder(String name, Optional<BatchFunction> function) {
    super(name);
    this.function = function;
  }

  @Override
  SinkBuilder self() {
    return this;
  }

  /**
   * Feeds it all of a source, table or view: the new rows of one that only grows, and otherwise its
   * changes.
   */
  public SinkBuilder from(String relation) {
    Text input = CallSite.text(relation);
    flow =
        Optional.of(
            new FlowDefinition(
                name, name, claim(Query.allOf(input, false)), new FlowDefinition.From(input)));
    return this;
  }

  /** Gives each window's row once, when the watermark has closed it. */
  public SinkBuilder emitOnWindowClose() {
    return option("output_mode", "append");
  }

  @Override
  SinkBuilder as(Query query) {
    flow = Optional.of(new FlowDefinition(name, name, query, new FlowDefinition.Insert()));
    return this;
  }

  Optional<FlowDefinition> ownFlow() {
    return flow;
  }

  SinkDefinition definition() {
    return new SinkDefinition(name, List.copyOf(expectations), List.copyOf(options), function);
  }
}
