package dev.outfall.api.sink;

/**
 * The ability of a sink to serve {@code trigger = 'real_time'}. When {@link SinkContext#realTime}
 * says so, it is at-least-once, and {@link ShardTransaction#write} sends each row without waiting
 * for the next, which may be seconds away. Several tasks may then write at once, on any lanes.
 */
public interface LiveSink extends ShardSink {}
