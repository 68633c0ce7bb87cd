package dev.outfall.engine.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** What it takes to run on executors in other processes. */
public final class Cluster {
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

  /**
   * Executors come within moments of each other, and a run shares out the slots that it finds at
   * its start.
   */
  private static final Duration SETTLING = Duration.ofSeconds(1);

  private static final int CONNECT_MILLIS = 5_000;
  private static final Pattern MASTER = Pattern.compile("([^/,]+):(\\d{1,5})");

  private Cluster() {}

  /** Fails at once where Spark would try for a minute, and then not say why. */
  static void checkReachable(String master) {
    if (!master.startsWith("spark://")) {
      return;
    }
    List<MatchResult> addresses = MASTER.matcher(master).results().toList();
    if (addresses.isEmpty()) {
      throw new RefusedException(
          "the master '" + master + "' has no port", "write spark://HOST:7077");
    }
    for (MatchResult address : addresses) {
      try (Socket socket = new Socket()) {
        socket.connect(
            new InetSocketAddress(address.group(1), Integer.parseInt(address.group(2))),
            CONNECT_MILLIS);
        return;
      } catch (IOException e) {
        // A standby may answer.
      }
    }
    throw new OutageException(
        "the Spark master at " + master + " does not answer",
        "check its address, and that it runs");
  }

  /** Returns what is on the class path and is no part of Spark, which the workers have. */
  static List<String> ownJars() throws IOException {
    Set<String> sparks;
    try (InputStream list = requireNonNull(Cluster.class.getResourceAsStream("spark.classpath"))) {
      sparks =
          Pattern.compile(":")
              .splitAsStream(new String(list.readAllBytes(), UTF_8))
              .map(Path::of)
              .map(Cluster::library)
              .collect(Collectors.toSet());
    }
    List<String> jars = new ArrayList<>();
    for (Path entry :
        Pattern.compile(File.pathSeparator)
            .splitAsStream(System.getProperty("java.class.path", ""))
            .map(Path::of)
            .toList()) {
      if (Files.exists(entry) && !sparks.contains(library(entry))) {
        jars.add((Files.isDirectory(entry) ? pack(entry) : entry).toUri().toString());
      }
    }
    return jars;
  }

  /** Leaves out the version, which a build may have raised. */
  private static String library(Path jar) {
    return String.valueOf(jar.getFileName()).replaceFirst("-v?\\d.*\\.jar$", "");
  }

  /** An IDE runs a program from a folder of classes. */
  private static Path pack(Path classes) throws IOException {
    Path jar = Files.createTempFile("outfall-classes-", ".jar");
    jar.toFile().deleteOnExit();
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
        Stream<Path> files = Files.walk(classes)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String name = classes.relativize(file).toString();
        if (name.endsWith(".class") || name.startsWith("META-INF/services/")) {
          out.putNextEntry(new JarEntry(name));
          Files.copy(file, out);
        }
      }
    }
    return jar;
  }

  static void awaitExecutors(SparkSession spark) throws InterruptedException {
    if (spark.sparkContext().getConf().getBoolean("spark.dynamicAllocation.enabled", false)) {
      return;
    }
    long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
    for (int before = -1, slots = 0;
        slots == 0 || slots != before;
        before = slots, slots = EmbeddedSpark.taskSlots(spark)) {
      if (slots == 0 && System.nanoTime() - deadline > 0) {
        spark.stop();
        throw new OutageException(
            "the cluster has started no executor in " + LONGEST_WAIT.toSeconds() + " s",
            "check that it has workers with free cores and memory, and that they can reach this"
                + " machine");
      }
      Thread.sleep(SETTLING.toMillis());
    }
  }

  /**
   * Checks that executors see what the driver writes at or above these paths. A folder that it
   * cannot write to is passed over.
   */
  public static void checkShared(SparkSession spark, Collection<Location> paths)
      throws IOException {
    Set<Location> folders = new LinkedHashSet<>();
    for (Location path : paths) {
      Location folder = path;
      while (folder.stat().filter(Location.Entry::isFolder).isEmpty()) {
        folder = folder.parent();
      }
      if (Files.isWritable(Path.of(folder.uri()))) {
        folders.add(folder);
      }
    }
    for (Location folder : folders) {
      Location probe = folder.resolve("probe").temporarySibling();
      probe.create().close();
      try {
        int tasks = 2 * spark.sparkContext().defaultParallelism();
        if (JavaSparkContext.fromSparkContext(spark.sparkContext())
                .parallelize(Collections.nCopies(tasks, probe), tasks)
                .filter(file -> !file.exists())
                .count()
            > 0) {
          throw new RefusedException(
              "the cluster's executors do not see the files in " + folder.uri().getPath(),
              "mount it on every worker under the same path, or use S3");
        }
      } finally {
        probe.delete();
      }
    }
  }
}
