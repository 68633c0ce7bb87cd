package dev.outfall.connector.command;

import dev.outfall.api.connector.Location;
import dev.outfall.api.option.Option;
import dev.outfall.api.option.Options;
import dev.outfall.api.option.ValueType;
import dev.outfall.api.sink.FrameSink;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.Sink;
import dev.outfall.api.sink.SinkConnector;
import dev.outfall.api.sink.SinkContext;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Declares the {@code command} sink. */
public final class CommandConnector implements SinkConnector {
  private static final Option<String> COMMAND =
      Option.of(
              "command",
              ValueType.TEXT,
              "What `sh` runs for each batch, in the pipeline's folder. A variable in it is one"
                  + " word, whatever it holds.")
          .required()
          .code(ShellQuoting::quote);
  private static final Option<Duration> TIMEOUT =
      Option.of(
              "timeout",
              ValueType.DURATION.where("a duration above zero", time -> !time.isZero()),
              "How long it may take. It is then killed, with its children, and tried again.")
          .orElse("1 minute");
  private static final Option<String> ENVIRONMENT =
      Option.of(
              "env.*",
              ValueType.ANY_TEXT.where("text with no NUL", text -> text.indexOf(0) < 0),
              "A variable for its environment, besides Outfall's own.")
          .secret(Option.Secrecy.CREDENTIALS_INSIDE);

  @Override
  public String name() {
    return "command";
  }

  @Override
  public String summary() {
    return "Runs a program for each batch, with the rows as JSON Lines on its standard input.";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(COMMAND, TIMEOUT, ENVIRONMENT);
  }

  @Override
  public Map<Mode, Guarantee> modes() {
    return Arrays.stream(Mode.values())
        .collect(Collectors.toMap(mode -> mode, mode -> Guarantee.AT_LEAST_ONCE));
  }

  @Override
  public Sink create(SinkContext context) {
    Options options = context.options();
    Map<String, String> environment = options.family(ENVIRONMENT);
    environment.keySet().stream()
        .filter(name -> !name.matches("\\w+"))
        .forEach(
            name ->
                context.refuse(
                    ENVIRONMENT,
                    "'" + name + "' is no name for a variable",
                    "use letters, digits and underscores"));
    FrameSink.checkDeletedIsFree(context);
    Location spool = context.home();
    return new CommandSink(
        new Program(options.get(COMMAND), context.folder(), environment, options.get(TIMEOUT)),
        spool.isLocal() ? Path.of(spool.uri()) : Path.of(System.getProperty("java.io.tmpdir")),
        context.columns(),
        context.mode());
  }
}
