package dev.outfall.engine.delivery;

import dev.outfall.engine.fault.Failure;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** A piece of a batch's delivery that can run beside the others. */
interface Errand extends Serializable {
  /** Returns what the driver needs from it, if anything. */
  String run() throws Exception;

  /** What came of an errand. A failure is a value, so that Spark neither retries nor logs it. */
  record Outcome(String result, @Nullable Failure failure) implements Serializable {}

  /** Carries an errand's failure to the sink's thread. */
  final class FailedException extends Exception {
    private final Failure failure;

    FailedException(Failure failure) {
      super(failure.message(), null, false, false);
      this.failure = failure;
    }

    Failure failure() {
      return failure;
    }
  }

  /**
   * Runs errands, in order on this thread or as the tasks of one job, and returns their results.
   */
  static List<String> runAll(List<? extends Errand> errands, SparkSession spark, boolean inTasks)
      throws Exception {
    List<String> results = new ArrayList<>();
    if (!inTasks || errands.size() < 2) {
      for (Errand errand : errands) {
        results.add(errand.run());
      }
      return results;
    }
    List<Outcome> outcomes =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(new ArrayList<Errand>(errands), errands.size())
            .map(Errand::attempt)
            .collect();
    Optional<Failure> gravest =
        outcomes.stream()
            .map(Outcome::failure)
            .filter(Objects::nonNull)
            .max(Comparator.comparing(Failure::kind));
    if (gravest.isPresent()) {
      throw new FailedException(gravest.get());
    }
    return outcomes.stream().map(Outcome::result).toList();
  }

  private static Outcome attempt(Errand errand) {
    try {
      return new Outcome(errand.run(), null);
    } catch (Exception | AssertionError | LinkageError e) {
      return new Outcome("", Failure.of(e));
    }
  }
}
