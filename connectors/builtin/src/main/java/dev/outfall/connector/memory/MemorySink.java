package dev.outfall.connector.memory;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Kind;
import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.BatchTransaction;
import dev.outfall.api.sink.Clearable;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.Mode;
import dev.outfall.api.sink.ReadBack;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.Retracting;
import dev.outfall.api.sink.Terms;
import dev.outfall.api.source.Slice;
import dev.outfall.formats.journal.Journal;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A table of the newest rows: files of JSON Lines, and a journal that says which of them count.
 *
 * @param retracts whether an append takes deletes of whole rows
 */
record MemorySink(
    String name,
    Location folder,
    StructType columns,
    long maxRows,
    Mode mode,
    List<String> key,
    boolean retracts)
    implements BatchSink, ReadBack, Clearable, Retracting {
  @Override
  public Terms terms() {
    return Terms.of("the storage's table " + name, Guarantee.EXACTLY_ONCE)
        .withHowToReset("delete the folder " + folder.label());
  }

  @Override
  public Map<Integer, Receipt> receipts(FlowId flow) throws IOException {
    return latest().content().receipt(flow.key()).map(last -> Map.of(0, last)).orElse(Map.of());
  }

  @Override
  public void prepare(FlowId flow) throws IOException {
    SegmentFiles.prune(folder, latest().content());
  }

  @Override
  public BatchTransaction begin(FlowId flow) throws IOException {
    return new MemoryTransaction(this, flow.key());
  }

  @Override
  public BatchSink retracting() {
    return new MemorySink(
        name, folder, columns, maxRows, Mode.APPEND, List.of(columns.fieldNames()), true);
  }

  @Override
  public Slice readBack() throws IOException {
    while (true) {
      Journal.Entry<Table> latest = latest();
      try {
        return new Slice.Splits(SegmentSplit.of(folder, latest.content(), storedColumns()));
      } catch (NoSuchFileException e) {
        requireSuperseded(latest, e);
      }
    }
  }

  @Override
  public Optional<String> whyIncomplete() throws IOException {
    return Optional.of(latest().content().dropped())
        .filter(dropped -> dropped > 0)
        .map(dropped -> "it keeps only the newest rows (max_rows), and has dropped " + dropped);
  }

  @Override
  public void clear() throws IOException {
    Journal.Entry<Table> latest = latest();
    while (latest.number() > 0 && !journal().append(latest.number(), latest.content().emptied())) {
      latest = latest();
    }
    SegmentFiles.prune(folder, latest.content().emptied());
  }

  Journal<Table> journal() {
    return new Journal<>(folder, Table.class, Table.VERSION);
  }

  Journal.Entry<Table> latest() throws IOException {
    return journal().latest().orElse(new Journal.Entry<>(0, Table.EMPTY));
  }

  /** Checks that a file of a table went missing only because a later commit replaced it. */
  void requireSuperseded(Journal.Entry<Table> table, NoSuchFileException missing)
      throws IOException {
    if (latest().number() == table.number()) {
      throw new RefusedException(
          "a file of the table is missing: " + missing.getFile(),
          "restore it from a backup, or " + terms().howToReset(),
          missing);
    }
  }

  /**
   * Returns the columns with each FLOAT as a DOUBLE. The short spelling of a FLOAT would be another
   * number if its column were widened later.
   */
  StructType storedColumns() {
    return (StructType) widenFloats(columns);
  }

  private static DataType widenFloats(DataType type) {
    return switch (Kind.of(type)) {
      case FLOAT -> DataTypes.DoubleType;
      case ARRAY -> DataTypes.createArrayType(widenFloats(((ArrayType) type).elementType()));
      case MAP ->
          DataTypes.createMapType(
              widenFloats(((MapType) type).keyType()), widenFloats(((MapType) type).valueType()));
      case STRUCT -> {
        StructType widened = new StructType();
        for (StructField field : ((StructType) type).fields()) {
          widened = widened.add(field.name(), widenFloats(field.dataType()));
        }
        yield widened;
      }
      default -> type;
    };
  }
}
