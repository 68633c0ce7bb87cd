package dev.outfall.engine.plan;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.InvalidPipelineException;
import dev.outfall.api.Place;
import dev.outfall.api.connector.Connector;
import dev.outfall.api.connector.Location;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.sink.SinkContext;
import dev.outfall.engine.outbox.Backlog;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.sql.types.StructType;

/** Sets up one declared sink, for whichever columns its rows have. */
public final class SinkFactory {
  private final Declared<SinkConnector> declared;
  private final Workspace workspace;

  SinkFactory(Declared<SinkConnector> declared, Workspace workspace) {
    this.declared = declared;
    this.workspace = workspace;
  }

  /** Returns the factories of all the pipeline's sinks, whether or not their options are sound. */
  public static List<SinkFactory> all(Workspace workspace) {
    return workspace.declarations().sinks().values().stream()
        .map(sink -> new SinkFactory(sink, workspace))
        .toList();
  }

  /** Returns the name as it was declared. */
  public String name() {
    return declared.name().value();
  }

  /** Returns the name as the storage has it. */
  public String key() {
    return declared.name().key();
  }

  public String connector() {
    return declared.connector().map(Connector::name).orElse("");
  }

  public Mode mode() {
    return declared.options().get(CommonOptions.SINK_TYPE);
  }

  public boolean keepsDeadLetters() {
    return declared.keepsDeadLetters();
  }

  public Backlog maxBacklog() {
    return declared.options().get(CommonOptions.MAX_BACKLOG);
  }

  /**
   * Sets up the sink, which the caller closes.
   *
   * @throws InvalidPipelineException if its options or these columns are refused
   */
  public Sink create(StructType columns) {
    return create(columns, location -> {});
  }

  /** Also tells of each path that the connector looks up, which is where it writes. */
  Sink create(StructType columns, Consumer<Location> located) {
    List<Diagnostic> problems = new ArrayList<>(declared.checked().problems());
    if (problems.isEmpty()) {
      Setup setup = new Setup(columns);
      Optional<Sink> sink =
          setup.create(
              () -> setup.checkGuarantee(declared.connector().orElseThrow().create(setup)),
              problems::add);
      if (sink.isPresent()) {
        setup.located().forEach(located);
        return sink.get();
      }
    }
    throw new InvalidPipelineException(problems);
  }

  private final class Setup extends ConnectorContext implements SinkContext {
    private final StructType columns;

    Setup(StructType columns) {
      super(declared, workspace);
      this.columns = columns;
    }

    Sink checkGuarantee(Sink sink) {
      options()
          .find(CommonOptions.GUARANTEE)
          .filter(least -> !sink.terms().guarantee().meets(least))
          .ifPresent(
              least ->
                  refuse(
                      CommonOptions.GUARANTEE,
                      "it is " + sink.terms().guarantee() + ", and cannot be " + least,
                      "accept that, or choose another connector: 'outfall connectors' lists their"
                          + " guarantees"));
      return sink;
    }

    @Override
    public StructType columns() {
      return columns;
    }

    @Override
    public Mode mode() {
      return SinkFactory.this.mode();
    }

    @Override
    public List<String> key() {
      return options().find(CommonOptions.PRIMARY_KEY).orElse(List.of());
    }

    @Override
    public Optional<Guarantee> leastGuarantee() {
      return options().find(CommonOptions.GUARANTEE);
    }

    @Override
    public boolean realTime() {
      return false;
    }

    @Override
    public Location home() {
      return workspace.storage().home(SinkFactory.this.key());
    }

    @Override
    public Consumer<String> console() {
      return workspace.console();
    }

    @Override
    Place placeOf(String column) {
      return declared.name().place();
    }
  }
}
