package dev.outfall.campaign;

import java.util.Locale;

/** A kind of system that sinks write to. */
enum Destination {
  POSTGRES("jdbc"),
  SQLITE("jdbc"),
  KAFKA("kafka"),
  DELTA("delta"),
  FILES("file");

  final String connector;

  Destination(String connector) {
    this.connector = connector;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
