package dev.outfall.benchmarks.contender;

import dev.outfall.benchmarks.data.DataFolder;
import dev.outfall.benchmarks.data.Order;
import dev.outfall.benchmarks.destination.PostgresTable;
import dev.outfall.testkit.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Starts contenders.
 *
 * @param recordings where Outfall's flight recordings go, if any are wanted
 */
public record Launcher(@Nullable Path recordings) {
  /** The setting that holds a JVM option for Outfall. */
  public static final String JAVA_OPTION = "java_option";

  private static final String OUTFALL = Checkout.resolve("outfall").toString();
  private static final List<String> TUNED_JAVA =
      List.of("-XX:+UseParallelGC", "-XX:+UseTransparentHugePages");

  private static final String INSERT = "INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
  private static final String ON_CONFLICT =
      " ON CONFLICT (id) DO UPDATE SET customer_id = excluded.customer_id, amount ="
          + " excluded.amount, score = excluded.score, name = excluded.name, country ="
          + " excluded.country, active = excluded.active, created_at = excluded.created_at";

  /** What the tuned peers and the limit give Kafka's producer for throughput. */
  private static final List<String> LARGE_BATCHES =
      List.of("batch.size=262144", "linger.ms=20", "compression.type=lz4");

  public Running start(Contender contender, Task task) throws IOException {
    List<ProcessBuilder> processes =
        switch (contender) {
          case OUTFALL, OUTFALL_REAL_TIME ->
              List.of(
                  outfall(
                      task, contender == Contender.OUTFALL_REAL_TIME, task.job() == Job.LATENCY));
          // 1 GB is what spark-submit gives unless told otherwise.
          case SPARK_DEFAULT ->
              List.of(peer(contender, task, List.of("-Xmx1g"), "spark.SparkPeer"));
          case SPARK_TUNED, SPARK_ASYNC, SPARK_REAL_TIME ->
              List.of(peer(contender, task, TUNED_JAVA, "spark.SparkPeer"));
          case FLINK_AT_LEAST_ONCE, FLINK_EXACTLY_ONCE ->
              List.of(peer(contender, task, TUNED_JAVA, "flink.FlinkPeer"));
          case LIMIT ->
              task.job() == Job.PARQUET_KAFKA ? List.of(producerPerformance(task)) : copies(task);
        };
    return new Running(processes, task.folder());
  }

  public Running startOutfallContinuously(Task task) throws IOException {
    return new Running(List.of(outfall(task, false, true)), task.folder());
  }

  private ProcessBuilder outfall(Task task, boolean realTime, boolean continuous)
      throws IOException {
    String pipeline = Pipelines.of(task.job(), realTime);
    Files.writeString(task.folder().resolve("pipeline.sql"), pipeline);
    List<String> command =
        new ArrayList<>(List.of(OUTFALL, "run", task.folder().toString(), "--json"));
    if (continuous) {
      command.add("--continuous");
    }
    task.settings()
        .forEach(
            (name, value) -> {
              if (pipeline.contains("${" + name + "}")) {
                command.addAll(List.of("--set", name + "=" + value));
              }
            });
    String options = task.settings().getOrDefault(JAVA_OPTION, "");
    if (recordings != null) {
      // Some works start Outfall several times in one folder.
      String name =
          "%s-%s-%tH%<tM%<tS.jfr"
              .formatted(
                  task.job().name().toLowerCase(Locale.ROOT),
                  task.folder().getFileName(),
                  System.currentTimeMillis());
      options +=
          " -Xlog:jfr+startup=off -XX:StartFlightRecording=settings=profile,filename="
              + Files.createDirectories(recordings).toAbsolutePath().resolve(name);
    }
    ProcessBuilder process = new ProcessBuilder(command);
    // The untimed first run then makes the class-data archive, which would fall into the second.
    process.environment().putIfAbsent("OUTFALL_ARCHIVE", "now");
    process.environment().merge("OUTFALL_JAVA_OPTS", options, (given, own) -> given + " " + own);
    return process;
  }

  private static ProcessBuilder peer(
      Contender contender, Task task, List<String> javaOptions, String main) throws IOException {
    List<String> command = java(contender.program() + "-peer", javaOptions);
    command.addAll(
        List.of(
            "-Djob=" + task.job(),
            "-Dcontender=" + contender,
            "-Dcolumns=" + Order.COLUMNS,
            "-Dstatement=" + (task.job() == Job.UPSERTS ? INSERT + ON_CONFLICT : INSERT)));
    task.settings().forEach((name, value) -> command.add("-D" + name + "=" + value));
    command.add("dev.outfall.benchmarks." + main);
    if (contender != Contender.SPARK_DEFAULT) {
      command.addAll(task.job() == Job.LATENCY ? List.of("linger.ms=0") : LARGE_BATCHES);
    }
    ProcessBuilder process = new ProcessBuilder(command);
    // Keeps the page of untuned Spark on loopback.
    process.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    return process;
  }

  private static ProcessBuilder producerPerformance(Task task) throws IOException {
    List<String> command = java("kafka-limit", TUNED_JAVA);
    command.addAll(
        List.of(
            "org.apache.kafka.tools.ProducerPerformance",
            "--topic",
            task.setting("topic"),
            "--num-records",
            task.setting("rows"),
            "--payload-file",
            task.setting("input"),
            "--throughput",
            "-1",
            "--producer-props",
            "bootstrap.servers=" + task.setting("brokers")));
    command.addAll(LARGE_BATCHES);
    return new ProcessBuilder(command);
  }

  private static List<ProcessBuilder> copies(Task task) throws IOException {
    return DataFolder.list(Path.of(task.setting("input"))).stream()
        .map(
            file ->
                new ProcessBuilder(
                    "psql",
                    "--no-psqlrc",
                    task.setting("url").substring("jdbc:".length()),
                    "--command=" + PostgresTable.copyFrom(file)))
        .toList();
  }

  /** Peers get the JVM options that Outfall's launcher reads, so that those decide nothing. */
  private static List<String> java(String module, List<String> options) throws IOException {
    Path built = Checkout.resolve("benchmarks/" + module + "/target/quick");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + Checkout.resolve("cli/src/main/launcher/jvm.options"),
                "-cp",
                built.resolve("classes")
                    + ":"
                    + Files.readString(built.resolve("classpath")).strip()));
    command.addAll(options);
    return command;
  }
}
