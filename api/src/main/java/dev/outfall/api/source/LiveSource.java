package dev.outfall.api.source;

/** The ability of a source to serve {@code trigger = 'real_time'}. */
public interface LiveSource extends Source {
  @Override
  LiveFeed open(FeedContext context) throws Exception;
}
