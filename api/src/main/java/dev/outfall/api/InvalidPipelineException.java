package dev.outfall.api;

import java.util.List;
import java.util.stream.Collectors;

/** Everything that is wrong with a pipeline's definition. */
public final class InvalidPipelineException extends OutfallException {
  private final List<Diagnostic> diagnostics;

  public InvalidPipelineException(List<Diagnostic> diagnostics) {
    super(
        diagnostics.stream().map(Diagnostic::toString).collect(Collectors.joining("\n")),
        null,
        null);
    this.diagnostics = List.copyOf(diagnostics);
  }

  public List<Diagnostic> diagnostics() {
    return diagnostics;
  }
}
