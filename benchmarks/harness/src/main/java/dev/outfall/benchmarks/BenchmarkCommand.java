package dev.outfall.benchmarks;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.benchmarks.contender.Contender;
import dev.outfall.benchmarks.contender.Launcher;
import dev.outfall.benchmarks.contender.Running;
import dev.outfall.benchmarks.data.DataFolder;
import dev.outfall.benchmarks.report.Markdown;
import dev.outfall.benchmarks.report.Table;
import dev.outfall.benchmarks.work.Bench;
import dev.outfall.benchmarks.work.Work;
import dev.outfall.testkit.server.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command behind {@code benchmarks/run}. */
@Command(
    name = "benchmarks/run",
    sortOptions = false,
    description =
        "Times Outfall and its peers, and checks their rows. The status is 1 if a run or a check"
            + " fails.")
public final class BenchmarkCommand implements Callable<Integer> {
  @Option(
      names = "--works",
      split = ",",
      paramLabel = "NAME",
      description =
          "Of parquet-postgres, parquet-kafka, kafka-postgres, upserts, parquet-delta,"
              + " small-batches, latency, quickstart, view and scaling; all unless set.")
  private List<String> works = List.of();

  @Option(
      names = "--contenders",
      split = ",",
      paramLabel = "NAME",
      description =
          "Of outfall, outfall-real-time, spark-default, spark-tuned, spark-async, spark-real-time,"
              + " flink-at-least-once, flink-exactly-once and limit; all unless set.")
  private List<String> contenders = List.of();

  @Option(names = "--runs", paramLabel = "N", description = "Runs of each contender; 3 unless set.")
  private int runs = 3;

  @Option(names = "--scale", paramLabel = "FACTOR", description = "Multiplies the number of rows.")
  private double scale = 1;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "Keeps the input files for next time.")
  private @Nullable Path data;

  @Option(names = "--json", paramLabel = "FILE", description = "Also writes every run's figures.")
  private @Nullable Path json;

  @Option(
      names = "--jfr",
      paramLabel = "DIR",
      description = "Makes a flight recording of each of Outfall's runs.")
  private @Nullable Path recordings;

  @Option(names = "--help", usageHelp = true, description = "Prints this.")
  boolean help;

  @CommandLine.Spec CommandLine.Model.@Nullable CommandSpec spec;

  public static void main(String[] args) {
    System.exit(new CommandLine(new BenchmarkCommand()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    if (runs < 1 || scale < 0.001) {
      throw wrongUsage("--runs must be at least 1, and --scale at least 0.001");
    }
    List<Contender> entrants = choose(Contender.values(), Contender::label, contenders);
    List<Work> chosen =
        choose(Work.values(), Work::label, works).stream()
            .filter(work -> !Collections.disjoint(work.contenders(), entrants))
            .toList();
    if (chosen.isEmpty()) {
      throw wrongUsage("None of these contenders does any of these works");
    }
    Path scratch = Files.createTempDirectory("outfall-benchmarks-");
    Runtime.getRuntime().addShutdownHook(new Thread(() -> discard(scratch)));
    List<String> machine = Machine.describe(scratch);
    machine.forEach(line -> System.out.println("- " + line));
    System.out.printf("- Medians of %d runs, with their range%n%n", runs);

    Bench bench =
        new Bench(
            entrants,
            runs,
            scale,
            new DataFolder(data == null ? scratch.resolve("data") : data.toAbsolutePath()),
            new Launcher(recordings),
            scratch);
    warmUp(
        bench,
        chosen.stream()
            .flatMap(work -> work.contenders().stream())
            .filter(entrants::contains)
            .map(Contender::program)
            .collect(Collectors.toSet()));
    List<Table> tables = new ArrayList<>();
    for (Work work : chosen) {
      Table table = work.run(bench);
      tables.add(table);
      System.out.println(Markdown.of(table));
      if (json != null) {
        new ObjectMapper()
            .writerWithDefaultPrettyPrinter()
            .writeValue(json.toFile(), Map.of("machine", machine, "scale", scale, "works", tables));
      }
    }
    return tables.stream().anyMatch(Table::hasFailures) ? 1 : 0;
  }

  private static void warmUp(Bench bench, Set<String> programs)
      throws IOException, InterruptedException {
    for (Contender contender :
        List.of(Contender.OUTFALL, Contender.SPARK_TUNED, Contender.FLINK_AT_LEAST_ONCE)) {
      if (programs.contains(contender.program())) {
        Work.warmUp(bench, contender);
      }
    }
  }

  private <T> List<T> choose(T[] all, Function<T, String> label, List<String> names) {
    List<String> known = Stream.of(all).map(label).toList();
    if (!known.containsAll(names)) {
      throw wrongUsage("Not all of " + names + " are among " + known);
    }
    return Stream.of(all)
        .filter(one -> names.isEmpty() || names.contains(label.apply(one)))
        .toList();
  }

  private CommandLine.ParameterException wrongUsage(String message) {
    return new CommandLine.ParameterException(requireNonNull(spec).commandLine(), message);
  }

  private static void discard(Path scratch) {
    Running.killAll();
    try {
      Programs.run(List.of("rm", "-rf", scratch.toString()));
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException("Cannot remove " + scratch, e);
    }
  }
}
