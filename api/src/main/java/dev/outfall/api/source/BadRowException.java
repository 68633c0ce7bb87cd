package dev.outfall.api.source;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A record that cannot become a row. The source's {@code on_error} decides what happens to it. */
public final class BadRowException extends Exception {
  private final String record;
  private final String position;
  private final @Nullable String hint;
  private final boolean mendable;
  private @Nullable String context;

  /**
   * Describes a bad record.
   *
   * @param reason names the column and the value where one is at fault
   * @param record the record's raw text
   * @param position unique in the source, such as "incoming/a.csv:12"
   * @param hint an option that would make the record readable, if there is one
   */
  public BadRowException(String reason, String record, String position, @Nullable String hint) {
    this(reason, record, position, hint, true);
  }

  private BadRowException(
      String reason, String record, String position, @Nullable String hint, boolean mendable) {
    super(reason, null, false, false);
    this.record = record;
    this.position = position;
    this.hint = hint;
    this.mendable = mendable;
  }

  /** Describes a bad record that nobody can change, such as one in a broker's log. */
  public static BadRowException beyondMending(
      String reason, String record, String position, @Nullable String hint) {
    return new BadRowException(reason, record, position, hint, false);
  }

  /**
   * Adds what a {@link Rereading} source needs besides the raw text, such as a file's header. It is
   * stored, so it holds no secret.
   */
  public BadRowException withContext(String text) {
    context = text;
    return this;
  }

  public Optional<String> context() {
    return Optional.ofNullable(context);
  }

  public boolean isMendable() {
    return mendable;
  }

  public String reason() {
    return requireNonNull(getMessage());
  }

  public String record() {
    return record;
  }

  public String position() {
    return position;
  }

  public Optional<String> hint() {
    return Optional.ofNullable(hint);
  }
}
