package dev.outfall.cli;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;

/**
 * Turns SIGINT and SIGTERM into a request to stop. A shutdown hook would not do: Spark's own hook
 * runs beside it, and stops the jobs that are finishing the last batch.
 */
final class StopSignals {
  private StopSignals() {}

  static void handle(Runnable stop) throws ReflectiveOperationException {
    // By reflection, since javac warns of sun.misc.Signal in a way that cannot be suppressed.
    Class<?> signal = Class.forName("sun.misc.Signal");
    Class<?> handler = Class.forName("sun.misc.SignalHandler");
    MethodHandle run =
        MethodHandles.publicLookup()
            .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
            .bindTo(stop);
    Object onSignal =
        MethodHandleProxies.asInterfaceInstance(
            handler, MethodHandles.dropArguments(run, 0, signal));
    for (String name : List.of("INT", "TERM")) {
      signal
          .getMethod("handle", signal, handler)
          .invoke(null, signal.getConstructor(String.class).newInstance(name), onSignal);
    }
  }
}
