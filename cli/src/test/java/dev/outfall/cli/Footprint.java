package dev.outfall.cli;

import static java.nio.file.FileVisitResult.CONTINUE;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What a pipeline that runs in this JVM takes up at one moment. */
record Footprint(Map<Kind, Usage> disk, long heapBytes, int threads, long descriptors) {
  /** The kinds of file in a pipeline's folder. The first that matches counts. */
  enum Kind {
    OUTBOX("\\.outfall/.*/(manifests|shards)/.*"),
    SPARK_LOGS("\\.outfall/.*/checkpoint/(offsets|commits)/.*"),
    STATE("\\.outfall/.*/checkpoint/state/.*"),
    FILE_INDEX("\\.outfall/.*/checkpoint/sources/.*"),
    TABLE_LOGS("\\.outfall/tables/.*/_delta_log/.*"),
    TABLE_DATA("\\.outfall/tables/.*"),
    OTHER_STORAGE("\\.outfall/.*"),
    DELTA_SINK_LOG(".*/_delta_log/.*"),
    DELTA_SINK_DATA(".*\\.parquet"),
    FILE_SINK_RECORDS(".*/_outfall/.*"),
    OTHER_OUTPUT(".*");

    private final Pattern paths;

    Kind(String paths) {
      this.paths = Pattern.compile(paths);
    }

    static Kind of(Path relative) {
      return Arrays.stream(values())
          .filter(kind -> kind.paths.matcher(relative.toString()).matches())
          .findFirst()
          .orElseThrow();
    }
  }

  record Usage(long files, long bytes) {
    Usage plus(Usage other) {
      return new Usage(files + other.files, bytes + other.bytes);
    }
  }

  private static final UnixOperatingSystemMXBean SYSTEM =
      (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();

  static Footprint of(Path folder) throws IOException {
    ManagementFactory.getMemoryMXBean().gc();
    // The first collection only tells Spark's cleaner what it may let go of.
    Map<Kind, Usage> disk = disk(folder);
    ManagementFactory.getMemoryMXBean().gc();
    long live =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .mapToLong(pool -> pool.getCollectionUsage().getUsed())
            .sum();
    return new Footprint(
        disk,
        live,
        ManagementFactory.getThreadMXBean().getThreadCount(),
        SYSTEM.getOpenFileDescriptorCount());
  }

  /** Counts a folder's files, which a run may be changing. */
  static Map<Kind, Usage> disk(Path folder) throws IOException {
    Map<Kind, Usage> disk = new EnumMap<>(Kind.class);
    Files.walkFileTree(
        folder,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            disk.merge(
                Kind.of(folder.relativize(file)), new Usage(1, attributes.size()), Usage::plus);
            return CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException error) throws IOException {
            return error instanceof NoSuchFileException
                ? CONTINUE
                : super.visitFileFailed(file, error);
          }
        });
    return disk;
  }

  /** Returns the processor time of this JVM, which other work on the machine hardly changes. */
  static Duration processorTime() {
    return Duration.ofNanos(SYSTEM.getProcessCpuTime());
  }

  String describe() {
    return String.format(
            Locale.ROOT,
            "heap %.1f MB, %d threads, %d descriptors; files/kB: ",
            heapBytes / 1e6,
            threads,
            descriptors)
        + disk.entrySet().stream()
            .map(
                kind ->
                    kind.getKey()
                        + " "
                        + kind.getValue().files()
                        + "/"
                        + kind.getValue().bytes() / 1000)
            .collect(Collectors.joining(", "));
  }
}
