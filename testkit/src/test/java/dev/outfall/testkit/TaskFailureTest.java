package dev.outfall.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.outfall.engine.fault.Failure;
import java.io.IOException;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.junit.jupiter.api.Test;

class TaskFailureTest {
  @Test
  void aDiskThatIsFullWhenATaskClosesItsFilesIsAnOutage() {
    Throwable thrown =
        catchThrowable(
            () ->
                SharedSpark.session()
                    .range(1)
                    .toJavaRDD()
                    .foreach(
                        row ->
                            TaskContext.get()
                                .addTaskCompletionListener(
                                    (TaskCompletionListener)
                                        task ->
                                            Failure.outside(
                                                () -> {
                                                  throw new IOException("No space left on device");
                                                }))));

    assertThat(Failure.ofQuery(thrown))
        .extracting(Failure::kind, Failure::message)
        .containsExactly(Failure.Kind.OUTAGE, "No space left on device");
  }
}
