package dev.outfall.campaign;

import java.util.List;
import java.util.stream.Stream;

/** One sink of the pipeline. */
record Target(Destination destination, Feed feed, String connector) {
  /** Every mode of every destination, and each upsert both from a stream and from a view. */
  static final List<Target> ALL =
      Stream.of(
              of(
                  Destination.POSTGRES,
                  Feed.STAMPED,
                  Feed.CHECKED,
                  Feed.LATEST,
                  Feed.BALANCES,
                  Feed.REPORT),
              of(Destination.SQLITE, Feed.STAMPED, Feed.TOTALS, Feed.BALANCES, Feed.REPORT),
              of(Destination.KAFKA, Feed.STAMPED, Feed.DIRECT, Feed.TOTALS, Feed.BALANCES),
              of(Destination.DELTA, Feed.STAMPED, Feed.LATEST, Feed.BALANCES, Feed.REPORT),
              of(Destination.FILES, Feed.STAMPED, Feed.REPORT))
          .flatMap(List::stream)
          .toList();

  static List<Target> of(Destination destination, Feed... feeds) {
    return Stream.of(feeds)
        .map(feed -> new Target(destination, feed, destination.connector))
        .toList();
  }

  String name() {
    return feed + "_" + destination;
  }
}
