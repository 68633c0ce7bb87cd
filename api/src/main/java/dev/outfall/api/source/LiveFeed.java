package dev.outfall.api.source;

import java.util.List;

/**
 * A feed that can also hand on each record as it arrives. The end of such a stretch is known only
 * afterwards. Its positions and those of {@link #advance} follow each other freely.
 */
public interface LiveFeed extends Feed {
  /** Returns where a new flow starts. The engine stores it before anything is read. */
  String origin() throws Exception;

  /**
   * Shares out everything after a position.
   *
   * @param most how many splits there may be, since each holds a task slot while it is read
   */
  List<? extends LiveSplit> follow(String from, int most) throws Exception;

  /**
   * Returns the position that the last {@link #follow} has reached.
   *
   * @param ends what each split's reader gave for {@link LiveReader#end}
   */
  String reached(List<String> ends) throws Exception;
}
