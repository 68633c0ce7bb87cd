package dev.outfall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.engine.plan.Secrets;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.ConsoleAppender;
import org.apache.logging.log4j.core.appender.NullAppender;
import org.apache.logging.log4j.core.appender.RollingFileAppender;
import org.apache.logging.log4j.core.appender.rolling.DefaultRolloverStrategy;
import org.apache.logging.log4j.core.appender.rolling.SizeBasedTriggeringPolicy;
import org.apache.logging.log4j.core.config.Configuration;
import org.apache.logging.log4j.core.layout.AbstractStringLayout;
import org.apache.logging.log4j.core.layout.PatternLayout;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Keeps the log of Spark and the client libraries off the terminal, and secrets out of the log. */
final class Log {

  /** Log4j holds its context weakly, and would forget these settings before Spark has a logger. */
  private static final LoggerContext CONTEXT = LoggerContext.getContext(false);

  private Log() {}

  /**
   * Logs to a folder; without one, to standard error under {@code --debug} and otherwise nowhere.
   */
  static void start(Optional<Path> folder, boolean debug, Secrets secrets) {

    Configuration configuration = CONTEXT.getConfiguration();
    configuration
        .getRootLogger()
        .getAppenders()
        .values()
        .forEach(
            earlier -> {
              configuration.getRootLogger().removeAppender(earlier.getName());
              earlier.stop();
            });
    Hiding layout = new Hiding(secrets);
    Appender appender;
    if (folder.isPresent()) {
      appender = file(folder.get(), layout, configuration);
    } else {
      appender =
          debug
              ? ConsoleAppender.newBuilder()
                  .setName("log")
                  .setTarget(ConsoleAppender.Target.SYSTEM_ERR)
                  .setLayout(layout)
                  .build()
              : NullAppender.createAppender("log");
    }
    appender.start();
    configuration.getRootLogger().addAppender(appender, null, null);
    configuration.getRootLogger().setLevel(debug && folder.isPresent() ? Level.INFO : Level.WARN);
    CONTEXT.updateLoggers();
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
  }

  private static Appender file(Path folder, Hiding layout, Configuration configuration) {
    return RollingFileAppender.newBuilder()
        .setName("log")
        .setConfiguration(configuration)
        .withFileName(folder.resolve("outfall.log").toString())
        .withFilePattern(folder.toString().replace("%", "%%") + "/outfall.%i.log")
        .withPolicy(SizeBasedTriggeringPolicy.createPolicy("10 MB"))
        .withStrategy(
            DefaultRolloverStrategy.newBuilder().withMax("2").withConfig(configuration).build())
        .setLayout(layout)
        .build();
  }

  private static final class Hiding extends AbstractStringLayout {
    private final PatternLayout plain =
        PatternLayout.newBuilder().withPattern("%d{ISO8601}{UTC}Z %p %c{1}: %m%n%ex").build();
    private final Secrets secrets;

    Hiding(Secrets secrets) {
      super(UTF_8);
      this.secrets = secrets;
    }

    @Override
    public String toSerializable(LogEvent event) {
      return secrets.hide(plain.toSerializable(event));
    }
  }
}
