package dev.outfall.connector.delta;

import dev.outfall.api.OutageException;
import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import dev.outfall.api.sink.BatchSink;
import dev.outfall.api.sink.BatchTransaction;
import dev.outfall.api.sink.Clearable;
import dev.outfall.api.sink.FlowId;
import dev.outfall.api.sink.Guarantee;
import dev.outfall.api.sink.ReadBack;
import dev.outfall.api.sink.Receipt;
import dev.outfall.api.sink.Retracting;
import dev.outfall.api.sink.Terms;
import dev.outfall.api.source.Slice;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The sink of a table whose folder is known only once its catalog has been asked. */
final class NamedSink implements BatchSink, ReadBack, Clearable, Retracting {
  private final NamedTable table;
  private final Optional<Location> path;
  private final StructType columns;
  private final List<String> partitionBy;
  private final Function<Location, DeltaSink> sinks;
  private @Nullable DeltaSink sink;

  /** Takes the folder that the table must have, if the user has named one. */
  NamedSink(
      NamedTable table,
      Optional<Location> path,
      StructType columns,
      List<String> partitionBy,
      Function<Location, DeltaSink> sinks) {
    this.table = table;
    this.path = path;
    this.columns = columns;
    this.partitionBy = partitionBy;
    this.sinks = sinks;
  }

  @Override
  public Terms terms() {
    return Terms.of(table.label(), Guarantee.EXACTLY_ONCE)
        .withSortColumns(partitionBy)
        .withHowToReset("drop the " + table.label() + ", with its files");
  }

  @Override
  public Map<Integer, Receipt> receipts(FlowId flow) throws IOException {
    return find().isPresent() ? existing().receipts(flow) : Map.of();
  }

  @Override
  public void prepare(FlowId flow) throws IOException {
    boolean isMissing = table.find().isEmpty();
    if (isMissing && path.isEmpty()) {
      table.entry().create(columns, partitionBy);
    }
    existing().prepare(flow);
    if (isMissing && path.isPresent()) {
      table.entry().register(TableLog.path(path.get()));
    }
  }

  @Override
  public BatchTransaction begin(FlowId flow) throws IOException {
    return existing().begin(flow);
  }

  @Override
  public Slice readBack() throws IOException {
    return find().isPresent() ? existing().readBack() : new Slice.Splits(List.of());
  }

  @Override
  public void clear() throws IOException {
    if (find().isPresent()) {
      existing().clear();
    }
  }

  @Override
  public BatchSink retracting() {
    return existing().retracting();
  }

  private Optional<DeltaSink> find() {
    if (sink == null) {
      Optional<Location> root = table.find();
      if (root.isPresent() && path.isPresent() && !root.equals(path)) {
        throw new RefusedException(
            "the "
                + table.label()
                + " is in "
                + root.get().label()
                + ", and not in "
                + path.get().label(),
            "remove 'path'");
      }
      sink = root.or(() -> path).map(sinks).orElse(null);
    }
    return Optional.ofNullable(sink);
  }

  private DeltaSink existing() {
    return find()
        .orElseThrow(
            () ->
                new OutageException("the " + table.label() + " was dropped during a write", null));
  }
}
