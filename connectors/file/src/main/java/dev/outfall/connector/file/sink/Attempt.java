package dev.outfall.connector.file.sink;

import dev.outfall.api.connector.Location;
import java.io.Serializable;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One try at a commit record, and the names of what it stages.
 *
 * @param folder the flow's folder
 * @param record the record's number. Unlike a batch's, it keeps growing after a full refresh.
 */
record Attempt(Location folder, long record, UUID id) implements Serializable {
  private static final Pattern STAGED = Pattern.compile("(\\d{1,18})_.*\\.staged");

  /** Tells whether a name was staged for this record or an earlier one. */
  static boolean isStagedUpTo(long record, String name) {
    Matcher staged = STAGED.matcher(name);
    return staged.matches() && Long.parseLong(staged.group(1)) <= record;
  }

  /** Returns an unused name in the flow's folder. */
  String newName() {
    return prefix() + UUID.randomUUID() + ".staged";
  }

  boolean staged(String name) {
    return name.startsWith(prefix());
  }

  private String prefix() {
    return record + "_" + id + "_";
  }
}
