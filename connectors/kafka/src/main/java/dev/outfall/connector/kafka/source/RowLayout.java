package dev.outfall.connector.kafka.source;

import dev.outfall.api.source.SourceContext;
import dev.outfall.connector.kafka.source.ReadOptions.OnTombstone;
import dev.outfall.formats.encode.Selection;
import dev.outfall.formats.message.MessageFormat;
import java.io.Serializable;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;

/** How records become rows of some columns. It can be sent to tasks. */
record RowLayout(StructType columns, Rules rules) implements Serializable {
  /**
   * What the options decide.
   *
   * @param bareNames whether Spark's names, such as {@code key}, stand for a record's parts
   * @param changeEvents whether records are change events, whose {@code _sequence} is their offset
   */
  record Rules(
      MessageFormat format, boolean bareNames, OnTombstone onTombstone, boolean changeEvents)
      implements Serializable {}

  Optional<RecordPart> part(int column) {
    String name = columns.apply(column).name();
    return rules.changeEvents() && name.equals(SourceContext.SEQUENCE)
        ? Optional.of(RecordPart.OFFSET)
        : RecordPart.named(name, rules.bareNames());
  }

  /** Returns the columns that a record's value fills. */
  Selection payload() {
    return new Selection(
        columns,
        IntStream.range(0, columns.size()).filter(i -> part(i).isEmpty()).boxed().toList());
  }
}
