package dev.outfall.benchmarks.data;

import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The rows with the ids from {@code first} on, in files of equal size. */
public record DataSet(long first, long rows, int files, int revision) {
  /** A prime, so that its multiples visit each id once. */
  private static final long STRIDE = 15_485_863;

  public static DataSet of(long rows, int files) {
    return new DataSet(0, rows, files, 0);
  }

  /** New rows come in the order of their ids. Changes come scattered, as they do in life. */
  public Stream<Order> file(int index) {
    return LongStream.range(rows * index / files, rows * (index + 1) / files)
        .mapToObj(
            place -> Order.of(first + (revision == 0 ? place : place * STRIDE % rows), revision));
  }

  public Stream<Order> all() {
    return IntStream.range(0, files).boxed().flatMap(this::file);
  }

  public Tally tally() {
    Tally.Counter counter = new Tally.Counter();
    all().forEach(counter::add);
    return counter.tally();
  }
}
