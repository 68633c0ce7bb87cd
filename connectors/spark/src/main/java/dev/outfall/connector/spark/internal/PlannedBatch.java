package dev.outfall.connector.spark.internal;

import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** One micro-batch of a streaming source, as a table that Spark reads whole. */
final class PlannedBatch implements SupportsRead, Scan, Batch {
  private final StructType columns;
  private final InputPartition[] parts;
  private final PartitionReaderFactory readers;

  PlannedBatch(StructType columns, InputPartition[] parts, PartitionReaderFactory readers) {
    this.columns = columns;
    this.parts = parts;
    this.readers = readers;
  }

  @Override
  public String name() {
    return "micro-batch";
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives the newer columns() from it.
  public StructType schema() {
    return columns;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return () -> this;
  }

  @Override
  public StructType readSchema() {
    return columns;
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return parts;
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return readers;
  }
}
