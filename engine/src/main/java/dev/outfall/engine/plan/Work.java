package dev.outfall.engine.plan;

import dev.outfall.engine.spark.TableQuery;
import dev.outfall.engine.spark.ViewQuery;
import dev.outfall.engine.storage.FlowRecord;
import dev.outfall.engine.table.AutoCdc;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** What a flow does to come by its batches. */
public sealed interface Work {
  /** Says what it is, in words that change when a flow could not go on from what it has stored. */
  String kind();

  /** Runs a streaming query whose result has its target's columns. */
  record Stream(
      Dataset<Row> query,
      List<String> statefulOperators,
      Reduction reduction,
      Optional<AutoCdc> cdc)
      implements Work {
    @Override
    public String kind() {
      return cdc.map(AutoCdc::describe).orElse("a stream");
    }
  }

  /** Takes the batches of a streaming query that the caller runs. */
  record Job() implements Work {
    @Override
    public String kind() {
      return "a job's own query";
    }
  }

  /** Runs a query over tables once. */
  record Backfill(TableQuery query) implements Work {
    @Override
    public String kind() {
      return "a backfill";
    }
  }

  /**
   * Keeps a table equal to a query over others.
   *
   * @param definition a hash of all that its rows follow from, besides its inputs' rows
   */
  record Refresh(ViewQuery query, String definition) implements Work {
    @Override
    public String kind() {
      return "a view";
    }
  }

  /** Keeps a table equal to a source that is read whole. */
  record Snapshot(Duration interval) implements Work {
    @Override
    public String kind() {
      return "a snapshot";
    }
  }

  /**
   * Passes one table's changes on to a sink.
   *
   * @param checksKey whether two of the table's rows could have one key
   */
  record Changes(boolean checksKey) implements Work {
    @Override
    public String kind() {
      return FlowRecord.CHANGES;
    }
  }
}
