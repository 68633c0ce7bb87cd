package dev.outfall.benchmarks.destination;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.benchmarks.data.DataFolder;
import dev.outfall.testkit.Checkout;
import dev.outfall.testkit.server.Programs;
import dev.outfall.testkit.server.PythonReaders;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The quickstart's three destinations. Its input is put beside them. */
public final class QuickstartOutputs implements Destination {
  private static final Pattern ORDER =
      Pattern.compile("(?m)^(\\d+),\"?(.*?)\"?,([\\d.]+),[^,\n]+$");
  private static final String QUERY =
      "SELECT id || '|' || shop || '|' || CAST(round(amount * 100) AS BIGINT) AS line FROM ";

  private final Path input;
  private final Path out;

  public QuickstartOutputs(Path folder) throws IOException {
    input =
        Files.copy(
            Checkout.resolve("examples/quickstart/incoming/orders.csv"),
            Files.createDirectory(folder.resolve("incoming")).resolve("orders.csv"));
    out = folder.resolve("out");
  }

  @Override
  public Map<String, String> settings() {
    return Map.of();
  }

  @Override
  public void check() throws IOException, InterruptedException {
    Destination.expect(
        ordersFrom(1),
        Programs.run(List.of("sqlite3", out.resolve("shop.db").toString(), QUERY + "orders"))
            .lines()
            .sorted()
            .toList());
    Destination.expect(
        ordersFrom(1),
        PythonReaders.delta(out.resolve("archive"), QUERY + "t").stream()
            .map(row -> String.valueOf(row.get("line")))
            .sorted()
            .toList());
    List<String> large = new ArrayList<>();
    for (Path file : DataFolder.list(out.resolve("large_orders"))) {
      if (file.getFileName().toString().matches("[^._].*")) {
        for (String line : Files.readAllLines(file)) {
          JsonNode order = new ObjectMapper().readTree(line);
          large.add(
              order.path("id")
                  + "|"
                  + order.path("shop").asText()
                  + "|"
                  + cents(order.path("amount").asText()));
        }
      }
    }
    Destination.expect(ordersFrom(100_00), large.stream().sorted().toList());
  }

  private List<String> ordersFrom(long leastCents) throws IOException {
    return ORDER
        .matcher(Files.readString(input))
        .results()
        .filter(order -> cents(order.group(3)) >= leastCents)
        .map(order -> order.group(1) + "|" + order.group(2) + "|" + cents(order.group(3)))
        .sorted()
        .toList();
  }

  private static long cents(String amount) {
    return new BigDecimal(amount).movePointRight(2).longValueExact();
  }
}
