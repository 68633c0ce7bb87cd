package dev.outfall.connector.spark.internal;

import dev.outfall.api.RefusedException;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.connector.read.streaming.SparkDataStream;
import org.apache.spark.sql.connector.read.streaming.SupportsAdmissionControl;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.streaming.Source;
import org.apache.spark.sql.execution.streaming.runtime.SerializedOffset;
import org.apache.spark.sql.execution.streaming.runtime.StreamingRelation;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Drives one of Spark's streaming sources, of either generation, as Spark's micro-batch loop would.
 * Offsets are its JSON.
 */
public final class MicroBatches {
  private final org.apache.spark.sql.classic.SparkSession spark;
  private final SparkDataStream stream;
  private final StructType columns;

  /** Whether it must end with what is there, and cannot be told so. */
  private final boolean givesOneBatch;

  private boolean ended;
  private @Nullable String committed;

  private MicroBatches(
      org.apache.spark.sql.classic.SparkSession spark,
      SparkDataStream stream,
      StructType columns,
      boolean continuous) {
    this.spark = spark;
    this.stream = stream;
    this.columns = columns;
    this.givesOneBatch = !continuous && !(stream instanceof SupportsTriggerAvailableNow);
    if (!continuous && stream instanceof SupportsTriggerAvailableNow bounded) {
      bounded.prepareForTriggerAvailableNow();
    }
  }

  /**
   * Opens a source.
   *
   * @param load calls {@code readStream()} on the session that it is given
   * @param state a folder for the source's own records
   */
  public static MicroBatches open(
      SparkSession pipeline,
      Function<SparkSession, Dataset<Row>> load,
      String state,
      boolean continuous) {
    org.apache.spark.sql.classic.SparkSession spark =
        (org.apache.spark.sql.classic.SparkSession) pipeline;
    SparkSession own = spark.cloneSession();
    // A batch of the older kind is marked as streaming, which Spark would refuse to compute by
    // itself.
    own.conf().set("spark.sql.streaming.unsupportedOperationCheck", false);
    LogicalPlan leaf = load.apply(own).queryExecution().analyzed().collectLeaves().head();
    if (leaf instanceof StreamingRelationV2 newer
        && newer.table().capabilities().contains(TableCapability.MICRO_BATCH_READ)) {
      return new MicroBatches(
          spark,
          ((SupportsRead) newer.table())
              .newScanBuilder(newer.extraOptions())
              .build()
              .toMicroBatchStream(state),
          leaf.schema(),
          continuous);
    }
    LogicalPlan fallback =
        leaf instanceof StreamingRelationV2 newer && newer.v1Relation().isDefined()
            ? newer.v1Relation().get()
            : leaf;
    if (fallback instanceof StreamingRelation older) {
      return new MicroBatches(
          spark, older.dataSource().createSource(state), leaf.schema(), continuous);
    }
    throw new RefusedException(
        "the data source cannot be read in micro-batches", "read it with mode = 'snapshot'");
  }

  /** Tells the source that nothing up to an offset is read again. */
  public void commit(String sealed) {
    if (!sealed.equals(committed)) {
      if (stream instanceof Source older) {
        older.commit(new SerializedOffset(sealed));
      } else {
        stream.commit(offset(sealed));
      }
      committed = sealed;
    }
  }

  /** Chooses the end of the batch after an offset. */
  public Optional<String> next(@Nullable String from) {
    if (ended) {
      return Optional.empty();
    }
    ended = givesOneBatch;
    Offset latest;
    if (stream instanceof SupportsAdmissionControl limited) {
      latest =
          limited.latestOffset(
              start(from),
              givesOneBatch ? ReadLimit.allAvailable() : limited.getDefaultReadLimit());
    } else if (stream instanceof Source older) {
      latest = older.getOffset().getOrElse(() -> null);
    } else {
      latest = ((MicroBatchStream) stream).latestOffset();
    }
    return Optional.ofNullable(latest)
        .filter(offset -> from == null || !offset.equals(offset(from)))
        .map(Offset::json);
  }

  public Dataset<Row> between(@Nullable String from, String to) {
    if (stream instanceof Source older) {
      Dataset<Row> batch =
          older.getBatch(
              Option.apply(from == null ? null : new SerializedOffset(from)),
              new SerializedOffset(to));
      return spark.internalCreateDataFrame(
          batch.queryExecution().toRdd(), batch.schema().asNullable(), false);
    }
    MicroBatchStream newer = (MicroBatchStream) stream;
    PlannedBatch batch =
        new PlannedBatch(
            columns,
            newer.planInputPartitions(start(from), offset(to)),
            newer.createReaderFactory());
    return org.apache.spark.sql.classic.Dataset.ofRows(
        spark, DataSourceV2Relation.create(batch, Option.empty(), Option.empty()));
  }

  public void stop() {
    stream.stop();
  }

  private @Nullable Offset start(@Nullable String from) {
    return from != null ? offset(from) : stream instanceof Source ? null : stream.initialOffset();
  }

  private Offset offset(String json) {
    return stream instanceof Source ? new SerializedOffset(json) : stream.deserializeOffset(json);
  }
}
