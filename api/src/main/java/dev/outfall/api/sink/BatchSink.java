package dev.outfall.api.sink;

/**
 * A sink that stages shards in tasks and commits a batch once, as a table format does. It stays on
 * the driver, and keeps its receipts on lane 0.
 */
public non-sealed interface BatchSink extends Sink {
  /** Starts an attempt to commit one batch. */
  BatchTransaction begin(FlowId flow) throws Exception;
}
