package dev.outfall.benchmarks.work;

import dev.outfall.benchmarks.contender.Contender;
import dev.outfall.benchmarks.report.Series;
import java.io.IOException;
import java.util.List;

/** Races a delivery, and takes from each run the time of the same delivery with few rows. */
record StartUp(Delivery full, Delivery tiny) {
  static final String WITHOUT = "Without start-up, s";

  List<Series> race(Bench bench, List<Contender> able) throws IOException, InterruptedException {
    List<Series> all = full.race(bench, able);
    System.err.println("The same with few rows, for the time of start-up:");
    List<Series> startUps = tiny.race(bench, able);
    for (int i = 0; i < all.size(); i++) {
      Series series = all.get(i);
      series.failures().addAll(startUps.get(i).failures());
      startUps
          .get(i)
          .median(Delivery.WHOLE)
          .ifPresent(
              startUp ->
                  series
                      .samples()
                      .getOrDefault(Delivery.WHOLE, List.of())
                      .forEach(whole -> series.add(WITHOUT, whole - startUp)));
    }
    return all;
  }
}
