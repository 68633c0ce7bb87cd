package dev.outfall.engine.outbox;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.connector.Location;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collection;
import java.util.UUID;
import net.jpountz.lz4.LZ4BlockInputStream;
import net.jpountz.lz4.LZ4BlockOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable file of a {@link KeyLedger}: an LZ4 block stream of {@link KeyWrite}s in the order
 * of their keys, each as four big-endian longs and a byte.
 *
 * @param size how many it holds
 */
record KeyRun(String name, long size) implements Serializable {
  static KeyRun write(Location folder, Collection<KeyWrite> sorted) throws IOException {
    String name = newName();
    try (DataOutputStream out = create(folder.resolve(name))) {
      for (KeyWrite write : sorted) {
        write(out, write);
      }
    }
    return new KeyRun(name, sorted.size());
  }

  /** Writes a run with the later write of each key. */
  static KeyRun merge(Location folder, KeyRun older, KeyRun newer, boolean keepsDeleted)
      throws IOException {
    String name = newName();
    long size = 0;
    try (Reading<KeyWrite> earlier = older.open(folder);
        Reading<KeyWrite> later = newer.open(folder);
        DataOutputStream out = create(folder.resolve(name))) {
      KeyWrite first = earlier.next();
      KeyWrite second = later.next();
      while (first != null || second != null) {
        KeyWrite next =
            second == null || (first != null && first.key() < second.key())
                ? requireNonNull(first)
                : second;
        if (keepsDeleted || !next.deleted()) {
          write(out, next);
          size++;
        }
        first = first != null && first.key() == next.key() ? earlier.next() : first;
        second = second != null && second.key() == next.key() ? later.next() : second;
      }
    }
    return new KeyRun(name, size);
  }

  Reading<KeyWrite> open(Location folder) throws IOException {
    DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(new LZ4BlockInputStream(folder.resolve(name).open())));
    return new Reading<>() {
      private long left = size;

      @Override
      public @Nullable KeyWrite next() throws IOException {
        return left-- > 0
            ? new KeyWrite(
                in.readLong(), in.readLong(), in.readLong(), in.readLong(), in.readBoolean())
            : null;
      }

      @Override
      public void close() throws IOException {
        in.close();
      }
    };
  }

  private static String newName() {
    return UUID.randomUUID() + ".keys";
  }

  private static DataOutputStream create(Location file) throws IOException {
    return new DataOutputStream(new BufferedOutputStream(new LZ4BlockOutputStream(file.create())));
  }

  private static void write(DataOutputStream out, KeyWrite write) throws IOException {
    out.writeLong(write.key());
    out.writeLong(write.batch());
    out.writeLong(write.asOf());
    out.writeLong(write.hash());
    out.writeBoolean(write.deleted());
  }
}
