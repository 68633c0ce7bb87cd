package dev.outfall.engine.outbox;

import dev.outfall.api.connector.Location;
import dev.outfall.engine.storage.Records;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A draft of a {@link LetterFile}. No file is made until the first letter. */
public final class DeadLetters implements Closeable {
  /** Where drafts are written, and what they hold. */
  public record Drafts(Location folder, LetterFile.Heading heading) implements Serializable {
    public DeadLetters start() {
      return new DeadLetters(this);
    }
  }

  private final String name = UUID.randomUUID() + ".jsonl";
  private final Drafts drafts;
  private @Nullable OutputStream out;
  private long count;

  private DeadLetters(Drafts drafts) {
    this.drafts = drafts;
  }

  public void add(DeadLetter letter) throws IOException {
    if (out == null) {
      out = file().create();
      out.write(Records.encode(drafts.heading()));
    }
    Records.write(letter, out);
    count++;
  }

  public long count() {
    return count;
  }

  public String name() {
    return name;
  }

  public Location file() {
    return drafts.folder().resolve(name);
  }

  @Override
  public void close() throws IOException {
    if (out != null) {
      out.close();
    }
  }
}
