package dev.outfall.testkit.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Writes and reads topics with kcat, which shares no code with Outfall or Kafka's Java client. */
public final class Kcat {
  private final String brokers;

  Kcat(String brokers) {
    this.brokers = brokers;
  }

  /**
   * Sends each line as a record to a topic that exists.
   *
   * @param flags more of kcat's flags, such as {@code -K:} for keys or {@code -p 1}
   */
  public void produce(String topic, List<String> lines, String... flags)
      throws IOException, InterruptedException {
    Path input = Files.write(Files.createTempFile("outfall-", ".records"), lines);
    try {
      List<String> arguments = new ArrayList<>(List.of(flags));
      arguments.addAll(List.of("-P", "-l", input.toString()));
      run(topic, arguments);
    } finally {
      Files.delete(input);
    }
  }

  /** Returns the value of each committed record of a topic that exists. */
  public List<String> values(String topic) throws IOException, InterruptedException {
    return consume(topic, "%s");
  }

  /**
   * Returns a line for each committed record, in order within each partition. A null key or value
   * shows as NULL.
   *
   * @param format kcat's: {@code %k} key, {@code %s} value, {@code %h} headers, {@code %p}
   *     partition
   */
  public List<String> consume(String topic, String format)
      throws IOException, InterruptedException {
    List<String> arguments = new ArrayList<>(List.of("-C", "-e", "-q", "-Z", "-f", format + "\\n"));
    arguments.addAll(List.of("-X", "isolation.level=read_committed", "-X", "fetch.wait.max.ms=5"));
    return run(topic, arguments).lines().toList();
  }

  private String run(String topic, List<String> arguments)
      throws IOException, InterruptedException {
    Path kcat =
        Programs.find("kcat")
            .orElseThrow(() -> Programs.missing("kcat", "install the 'kcat' package"));
    List<String> command = new ArrayList<>(List.of(kcat.toString(), "-b", brokers, "-t", topic));
    command.addAll(arguments);
    return Programs.run(command);
  }
}
