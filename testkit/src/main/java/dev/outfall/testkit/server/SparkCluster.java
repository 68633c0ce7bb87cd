package dev.outfall.testkit.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A standalone Spark master with workers of one core, each in a process of its own on loopback.
 * They have only Spark's jars.
 */
public final class SparkCluster implements AutoCloseable {

  private final Path home;
  private final String url;
  private final Daemon master;
  private final List<Daemon> workers = new ArrayList<>();

  /** Starts the master, with its files in a folder. */
  public SparkCluster(Path sparkJars, Path folder) throws IOException {
    home = folder;
    Files.createSymbolicLink(home.resolve("jars"), sparkJars);
    int port = Daemon.freePorts(1).get(0);
    url = "spark://127.0.0.1:" + port;
    master =
        start("master", "org.apache.spark.deploy.master.Master", "--port", String.valueOf(port));
    master.awaitLine("I have been elected leader");
  }

  public String url() {
    return url;
  }

  /** Returns the environment of a process that joins the cluster. */
  public Map<String, String> environment() {
    return Map.of(
        "SPARK_HOME",
        home.toString(),
        "SPARK_SCALA_VERSION",
        "2.13",
        "SPARK_LOCAL_IP",
        "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME",
        "127.0.0.1",
        "SPARK_LOCAL_DIRS",
        home.toString(),
        "AWS_EC2_METADATA_DISABLED",
        "true");
  }

  public void addWorkers(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      String name = "worker" + workers.size();
      workers.add(
          start(
              name,
              "org.apache.spark.deploy.worker.Worker",
              "--cores",
              "1",
              "--memory",
              "1g",
              "--work-dir",
              home.resolve(name).toString(),
              url));
    }
    workers
        .subList(workers.size() - count, workers.size())
        .forEach(worker -> worker.awaitLine("Successfully registered with master"));
  }

  /**
   * Sends SIGKILL to a worker, counted from 0, and to its executors, as the loss of its machine
   * would end them.
   */
  public void killWorker(int number) {
    workers.get(number).close();
  }

  private Daemon start(String name, String mainClass, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dspark.master.rest.enabled=false",
                "-cp",
                home.resolve("jars") + "/*",
                mainClass,
                "--host",
                "127.0.0.1",
                "--webui-port",
                "0"));
    command.addAll(List.of(arguments));
    return new Daemon(command, environment(), home.resolve(name + ".log"));
  }

  @Override
  public void close() {
    workers.forEach(Daemon::close);
    master.close();
  }
}
