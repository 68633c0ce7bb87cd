package dev.outfall.engine.drill;

import java.io.Serializable;
import org.apache.spark.api.java.JavaRDD;
import scala.Tuple2;

/** How the rows that were found differ from those expected, as multisets. */
record Tally(long expected, long found, long lost, long repeated, long unexpected)
    implements Serializable {
  private static final Tally NONE = new Tally(0, 0, 0, 0, 0);

  /** Compares rows by their hashes, in a Spark job. */
  static Tally of(JavaRDD<Long> expected, JavaRDD<Long> found) {
    return expected
        .mapToPair(hash -> new Tuple2<>(hash, new Tally(1, 0, 0, 0, 0)))
        .union(found.mapToPair(hash -> new Tuple2<>(hash, new Tally(0, 1, 0, 0, 0))))
        .reduceByKey(Tally::plus)
        .map(row -> ofOneRow(row._2().expected(), row._2().found()))
        .fold(NONE, Tally::plus);
  }

  boolean agrees() {
    return lost + repeated + unexpected == 0;
  }

  private static Tally ofOneRow(long expected, long found) {
    long surplus = Math.max(0, found - expected);
    return new Tally(
        expected,
        found,
        Math.max(0, expected - found),
        expected > 0 ? surplus : 0,
        expected > 0 ? 0 : surplus);
  }

  private Tally plus(Tally other) {
    return new Tally(
        expected + other.expected,
        found + other.found,
        lost + other.lost,
        repeated + other.repeated,
        unexpected + other.unexpected);
  }
}
