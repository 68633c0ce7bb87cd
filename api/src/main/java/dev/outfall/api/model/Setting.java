package dev.outfall.api.model;

/** An option or a {@code SET} statement. Variables in the value are not yet replaced. */
public record Setting(Text name, Text value) {
  /** Leaves the value out, since it may be a secret. */
  @Override
  public String toString() {
    return name.value();
  }
}
