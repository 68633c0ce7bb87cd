package dev.outfall.engine.fault;

import dev.outfall.api.RefusedException;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;

/** Finds out early that something cannot be sent to tasks. */
public final class Serializing {
  static final String HINT =
      "make that class Serializable, keep it in a transient field, or create it inside the task";

  private Serializing() {}

  /** Refuses an object that Java cannot serialize. */
  public static void check(Object value, String subject) {
    try (ObjectOutputStream out = new ObjectOutputStream(OutputStream.nullOutputStream())) {
      out.writeObject(value);
    } catch (IOException e) {
      throw new RefusedException(describe(subject, e), HINT, e);
    }
  }

  static String describe(String subject, IOException error) {
    return subject
        + " cannot be sent to Spark's tasks: "
        + String.valueOf(error.getMessage()).lines().findFirst().orElse("")
        + " is not serializable";
  }
}
