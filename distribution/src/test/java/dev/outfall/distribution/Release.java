package dev.outfall.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.testkit.Checkout;
import dev.outfall.testkit.server.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The release archive, unpacked. */
record Release(Path home) {
  private static final String JAVA_HOME = System.getProperty("java.home");

  /** A command that has been started. */
  record Started(Process process, Path output) implements AutoCloseable {
    String exits(int status) throws Exception {
      boolean ended = process.waitFor(4, TimeUnit.MINUTES);
      assertThat(ended ? process.exitValue() : -1)
          .as("exit status, after:%n%s", Files.readString(output))
          .isEqualTo(status);
      return Files.readString(output);
    }

    @Override
    public void close() {
      process.destroyForcibly();
    }
  }

  static Release unpackIn(Path folder) throws Exception {
    try (Stream<Path> built = Files.list(Checkout.resolve("distribution/target"))) {
      Path archive =
          built.filter(file -> file.toString().endsWith(".tar.gz")).findFirst().orElseThrow();
      Programs.run(
          List.of("tar", "-xzf", archive.toAbsolutePath().toString(), "-C", folder.toString()));
      return new Release(folder.resolve(archive.getFileName().toString().replace(".tar.gz", "")));
    }
  }

  Path sparkJars() {
    return home.resolve("lib/spark");
  }

  Path submitJar() {
    return home.resolve("lib/outfall-spark-submit.jar");
  }

  /** Returns the jars that {@code install} has put here. */
  List<Path> clients() throws IOException {
    try (Stream<Path> files = Files.walk(home)) {
      return files
          .filter(file -> file.startsWith(home.resolve("lib/clients")) && Files.isRegularFile(file))
          .toList();
    }
  }

  /** Installs a client with no network, from where Maven put it for the connector's own tests. */
  String install(String connector) throws Exception {
    String repository =
        System.getProperty("localRepository", System.getProperty("user.home") + "/.m2/repository");
    return outfall(Map.of(), "install", connector, "--repository", repository).exits(0);
  }

  Started outfall(Map<String, String> environment, Object... arguments) throws IOException {
    return start(
        environment, Stream.concat(Stream.of(home.resolve("bin/outfall")), Stream.of(arguments)));
  }

  /** Does what Spark's script of that name does. */
  Started sparkSubmit(Map<String, String> environment, Object... arguments) throws IOException {
    return start(
        environment,
        Stream.concat(
            Stream.of(
                JAVA_HOME + "/bin/java",
                "@" + home.resolve("lib/jvm.options"),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                sparkJars() + "/*",
                "org.apache.spark.deploy.SparkSubmit"),
            Stream.of(arguments)));
  }

  private Started start(Map<String, String> environment, Stream<Object> command)
      throws IOException {
    Path output = Files.createTempFile(home.getParent(), "command", ".out");
    ProcessBuilder builder =
        new ProcessBuilder(command.map(Object::toString).toList())
            .directory(home.getParent().toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder
        .environment()
        .putAll(Map.of("JAVA_HOME", JAVA_HOME, "OUTFALL_JAVA_OPTS", "-XX:TieredStopAtLevel=1"));
    builder.environment().remove("OUTFALL_CLIENTS");
    builder.environment().put("OUTFALL_ARCHIVE", "never");
    builder.environment().putAll(environment);
    return new Started(builder.start(), output);
  }
}
