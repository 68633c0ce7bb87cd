package dev.outfall.engine.outbox;

import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Things that are read from the storage, one after another. */
public interface Reading<T> extends Closeable {
  /** Starts a reading, in a task or on the driver. */
  interface Part<T> extends Serializable {
    Reading<T> open() throws IOException;
  }

  /** Returns null at the end. */
  @Nullable T next() throws IOException;

  default <R> Reading<R> map(Function<T, R> change) {
    Reading<T> source = this;
    return new Reading<>() {
      @Override
      public @Nullable R next() throws IOException {
        T next = source.next();
        return next == null ? null : change.apply(next);
      }

      @Override
      public void close() throws IOException {
        source.close();
      }
    };
  }

  /** Reads all that is left, and closes. */
  default void drain(Consumer<T> consumer) throws IOException {
    try (Reading<T> all = this) {
      for (T next = all.next(); next != null; next = all.next()) {
        consumer.accept(next);
      }
    }
  }
}
