package dev.outfall.cli;

import dev.outfall.api.RefusedException;
import dev.outfall.engine.spark.EmbeddedSpark;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import org.apache.spark.sql.SparkSession;

/**
 * The jars that {@code --jars} names. They can see Outfall's classes, and where both have one,
 * Outfall's counts.
 */
record PlugIns(List<Path> jars) {
  /**
   * Makes their classes visible to this thread and to those that it starts, until the result is
   * closed.
   */
  AutoCloseable load() throws IOException {
    List<URL> addresses = new ArrayList<>();
    for (Path jar : jars) {
      try {
        new JarFile(jar.toFile()).close();
      } catch (IOException e) {
        throw new RefusedException(
            "--jars names '"
                + jar
                + "', which "
                + (Files.exists(jar) ? "is no jar" : "does not exist"),
            "give jar files, with commas between",
            e);
      }
      addresses.add(jar.toUri().toURL());
    }
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    if (!jars.isEmpty()) {
      thread.setContextClassLoader(new URLClassLoader(addresses.toArray(URL[]::new), own));
    }
    return () -> thread.setContextClassLoader(own);
  }

  /** Starts Spark, and gives the jars to its tasks. */
  SparkSession startSpark(Map<String, String> settings) {
    SparkSession spark = EmbeddedSpark.start(settings);
    jars.forEach(jar -> spark.sparkContext().addJar(jar.toUri().toString()));
    return spark;
  }
}
