package dev.outfall.benchmarks;

import dev.outfall.testkit.Checkout;
import dev.outfall.testkit.server.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Describes the hardware and the versions that figures were measured with. */
final class Machine {
  private Machine() {}

  static List<String> describe(Path scratch) throws IOException, InterruptedException {
    String spark =
        Files.readString(Checkout.resolve("benchmarks/spark-peer/target/quick/classpath"));
    String flink =
        Files.readString(Checkout.resolve("benchmarks/flink-peer/target/quick/classpath"));
    String kafka =
        Files.readString(Checkout.resolve("benchmarks/kafka-limit/target/quick/classpath"));
    long kilobytes =
        Long.parseLong(find("MemTotal:\\s*(\\d+)", Files.readString(Path.of("/proc/meminfo"))));
    return List.of(
        "%d cores of %s, %d GiB of memory, %s, Linux %s"
            .formatted(
                Runtime.getRuntime().availableProcessors(),
                find("model name\\s*: (.*)", Files.readString(Path.of("/proc/cpuinfo"))),
                kilobytes >> 20,
                Files.getFileStore(scratch).type(),
                System.getProperty("os.version")),
        "Java %s, Spark %s, Delta %s, Flink %s, Kafka %s, PostgreSQL %s"
            .formatted(
                System.getProperty("java.version"),
                version("spark-sql_2.13", spark),
                version("delta-storage", spark),
                version("flink-core", flink),
                version("kafka-tools", kafka),
                find("([\\d.]+)", Programs.run(List.of("psql", "--version")))));
  }

  private static String version(String artifact, String classPath) {
    return find("/" + artifact + "-([\\d.]+)\\.jar", classPath);
  }

  private static String find(String pattern, String text) {
    Matcher found = Pattern.compile(pattern).matcher(text);
    return found.find() ? found.group(1) : "unknown";
  }
}
