package dev.outfall.engine.drill;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outfall.engine.fault.StepGate;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * What a drill tells a process that it is going to kill. The values may be secrets, so they travel
 * only through that process's standard input. The lines of a {@link StepGate} follow them there.
 */
public record Orders(
    Path pipeline,
    List<Path> jars,
    Staging staging,
    Map<String, String> variables,
    Map<String, String> environment,
    Map<String, String> sparkSettings,
    boolean debug) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Reads one line, and nothing beyond it. */
  public static Orders read(InputStream in) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int next = in.read(); next >= 0 && next != '\n'; next = in.read()) {
      line.write(next);
    }
    return JSON.readValue(line.toByteArray(), Orders.class);
  }

  String line() {
    try {
      return JSON.writeValueAsString(this);
    } catch (JsonProcessingException e) {
      throw new AssertionError("Cannot write the orders", e);
    }
  }

  /** Leaves the values out, since they may be secrets. */
  @Override
  public String toString() {
    return staging.name();
  }
}
