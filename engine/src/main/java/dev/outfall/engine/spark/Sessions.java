package dev.outfall.engine.spark;

import dev.outfall.engine.fault.Failure;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SQLExecution;

/** Gives jobs that are started on an RDD what Spark gives to those of a Dataset's action. */
public final class Sessions {
  private Sessions() {}

  /** Does work whose tasks, and those of the threads that it starts, see a session's settings. */
  public static void within(SparkSession spark, Failure.Action work) throws Exception {
    var session = (org.apache.spark.sql.classic.SparkSession) spark;
    boolean unused =
        session.withActive(
            () ->
                session
                    .artifactManager()
                    .withResources(
                        () -> SQLExecution.withSQLConfPropagated(session, () -> run(work))));
  }

  private static boolean run(Failure.Action work) {
    try {
      work.run();
      return true;
    } catch (Exception e) {
      throw ExceptionUtils.asRuntimeException(e);
    }
  }
}
