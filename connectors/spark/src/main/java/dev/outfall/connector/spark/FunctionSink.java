package dev.outfall.connector.spark;

import dev.outfall.api.OutfallException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.sink.BatchFunction;
import dev.outfall.api.sink.BatchId;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.FrameSink;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.Terms;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Calls a user's Java code with each batch. */
final class FunctionSink implements FrameSink {
  private static final List<Class<?>> MISTAKES =
      List.of(
          NullPointerException.class,
          ClassCastException.class,
          IndexOutOfBoundsException.class,
          IllegalArgumentException.class,
          ArithmeticException.class,
          NoSuchElementException.class,
          UnsupportedOperationException.class,
          AssertionError.class);

  private final Callable<BatchFunction> maker;
  private final boolean ownsFunction;
  private @Nullable BatchFunction function;

  private FunctionSink(Callable<BatchFunction> maker, boolean ownsFunction) {
    this.maker = maker;
    this.ownsFunction = ownsFunction;
  }

  static FunctionSink of(BatchFunction function) {
    return new FunctionSink(() -> function, false);
  }

  /** Finds the class, and runs none of its code before the first batch. */
  static FunctionSink ofClass(String name, Map<String, String> options) {
    Class<?> type;
    try {
      type = Class.forName(name, false, Thread.currentThread().getContextClassLoader());
    } catch (ClassNotFoundException | LinkageError e) {
      throw new RefusedException(
          e instanceof ClassNotFoundException
              ? "there is no class '" + name + "'"
              : "cannot load the class '" + name + "': " + e,
          "give its whole name, with $ before a nested one, and name its jar in --jars",
          e);
    }
    if (!BatchFunction.class.isAssignableFrom(type)
        || !Modifier.isPublic(type.getModifiers())
        || Modifier.isAbstract(type.getModifiers())) {
      throw new RefusedException(
          "the class '" + name + "' is no public BatchFunction",
          "make it public, and implement " + BatchFunction.class.getName());
    }
    Constructor<?> constructor =
        Arrays.stream(type.getConstructors())
            .filter(
                found ->
                    Arrays.equals(found.getParameterTypes(), new Class<?>[] {Map.class})
                        || (found.getParameterCount() == 0 && options.isEmpty()))
            .findFirst()
            .orElseThrow(
                () ->
                    new RefusedException(
                        "the class '"
                            + name
                            + "' has no public constructor that takes "
                            + (options.isEmpty() ? "nothing, or a Map" : "its options as a Map"),
                        null));
    return new FunctionSink(
        () ->
            (BatchFunction)
                (constructor.getParameterCount() == 0
                    ? constructor.newInstance()
                    : constructor.newInstance(options)),
        true);
  }

  @Override
  public Terms terms() {
    return Terms.of("its function", Guarantee.AT_LEAST_ONCE)
        .withHowToReset("remove what the function has written");
  }

  @Override
  public Map<Integer, Receipt> receipts(FlowId flow) {
    return Map.of();
  }

  @Override
  public void prepare(FlowId flow) {}

  @Override
  public void write(Dataset<Row> rows, BatchId batch, Receipt receipt) throws Exception {
    try {
      function = function == null ? maker.call() : function;
      function.accept(rows, batch);
    } catch (Exception | AssertionError e) {
      Throwable thrown =
          e instanceof InvocationTargetException && e.getCause() != null ? e.getCause() : e;
      // The engine would take these for bugs of its own.
      Optional<Throwable> mistake =
          Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
              .limit(20)
              .takeWhile(cause -> !(cause instanceof OutfallException))
              .filter(
                  cause ->
                      MISTAKES.stream().anyMatch(kind -> kind.isInstance(cause))
                          && !(cause instanceof SparkThrowable))
              .findFirst();
      if (mistake.isPresent()) {
        throw new RefusedException(
            "its function threw " + mistake.get() + where(mistake.get()),
            "the batch is kept: mend the function, and run again",
            e);
      }
      throw thrown instanceof Exception exception
          ? exception
          : new RefusedException("its function threw " + thrown, null, e);
    }
  }

  private static String where(Throwable error) {
    return Arrays.stream(error.getStackTrace())
        .filter(
            frame -> !frame.getClassName().matches("(java|jdk|scala|org\\.apache\\.spark)\\..*"))
        .findFirst()
        .map(frame -> ", at " + frame.getFileName() + ":" + frame.getLineNumber())
        .orElse("");
  }

  @Override
  public void close() throws Exception {
    if (ownsFunction && function instanceof AutoCloseable open) {
      open.close();
    }
  }
}
