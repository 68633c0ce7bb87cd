package dev.outfall.engine.storage;

import dev.outfall.api.connector.Location;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIOException;
import org.apache.hadoop.util.functional.FutureIO;
import org.jspecify.annotations.Nullable;

/**
 * A location on S3, through Hadoop's client, which Spark reads with too. "Only if absent" is a
 * conditional PUT. Every change inside a leased storage first checks the {@link Lease}.
 *
 * @param key with no "/" at either end
 */
public record S3Location(Bucket bucket, String key) implements Location {
  private static final Map<Bucket, FileSystem> CLIENTS = new ConcurrentHashMap<>();

  /** A bucket, and how to reach it. */
  public record Bucket(String name, Map<String, String> settings) implements Serializable {
    /** Leaves the settings out, since they may be secrets. */
    @Override
    public String toString() {
      return name;
    }
  }

  /** Returns the location that Spark means by a path. */
  public static S3Location of(Path path, Configuration hadoop) {
    Map<String, String> settings = new HashMap<>();
    hadoop
        .getPropsWithPrefix(Locations.S3_PREFIX)
        .forEach((name, value) -> settings.put(Locations.S3_PREFIX + name, value));
    return new S3Location(new Bucket(path.toUri().getAuthority(), settings), "")
        .resolve(path.toUri().getPath());
  }

  @Override
  public S3Location resolve(String path) {
    Deque<String> parts = new ArrayDeque<>();
    for (String part : (key + "/" + path).split("/", -1)) {
      if (part.equals("..")) {
        parts.pollLast();
      } else if (!part.isEmpty() && !part.equals(".")) {
        parts.add(part);
      }
    }
    return new S3Location(bucket, String.join("/", parts));
  }

  @Override
  public Location parent() {
    return resolve("..");
  }

  @Override
  public URI uri() {
    return path().toUri();
  }

  @Override
  public String label() {
    return "s3://" + bucket.name() + (key.isEmpty() ? "" : "/" + key);
  }

  @Override
  public Optional<Entry> stat() throws IOException {
    try {
      return Optional.of(entry(client().getFileStatus(path())));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }

  @Override
  public List<Entry> list() throws IOException {
    try {
      return Arrays.stream(client().listStatus(path()))
          .filter(child -> !child.getPath().equals(path()))
          .map(S3Location::entry)
          .sorted(Comparator.comparing(Entry::name))
          .toList();
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  /** A listing may give milliseconds, and a look at one object never does. */
  private static Entry entry(FileStatus status) {
    return new Entry(
        status.getPath().getName(),
        status.isDirectory(),
        status.getLen(),
        Instant.ofEpochSecond(status.isDirectory() ? 0 : status.getModificationTime() / 1000));
  }

  @Override
  public InputStream open() throws IOException {
    try {
      FileStatus status = client().getFileStatus(path());
      return new ObjectStream(
          FutureIO.awaitFuture(client().openFile(path()).withFileStatus(status).build()),
          status.getLen());
    } catch (FileNotFoundException e) {
      throw new NoSuchFileException(label());
    }
  }

  @Override
  public OutputStream create() throws IOException {
    return new BufferedOutputStream(start(false), 1 << 16);
  }

  /** An object that is replaced between the look at it and the read fails that read. */
  @Override
  public byte[] readAll() throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        return Location.super.readAll();
      } catch (PathIOException e) {
        if (attempt == 5) {
          throw e;
        }
      }
    }
  }

  @Override
  public void replace(byte[] content) throws IOException {
    put(() -> new ByteArrayInputStream(content));
  }

  @Override
  public boolean createIfAbsent(byte[] content) throws IOException {
    return putIfAbsent(() -> new ByteArrayInputStream(content));
  }

  /** Writes a whole object, or nothing. */
  public void put(IOSupplier<InputStream> content) throws IOException {
    upload(content, false);
  }

  /** Writes a whole object unless there is another. An equal one counts as this call's own. */
  public boolean putIfAbsent(IOSupplier<InputStream> content) throws IOException {
    try {
      upload(content, true);
      return true;
    } catch (IOException e) {
      if (!exists()) {
        throw e;
      }
      // If the reply to a PUT is lost, the client sends it again and is told that the name is
      // taken.
      try (InputStream own = content.get();
          InputStream stored = open()) {
        return IOUtils.contentEquals(own, stored);
      }
    }
  }

  @Override
  public void moveTo(Location target) throws IOException {
    if (stat().orElseThrow(() -> new NoSuchFileException(label())).isFolder()) {
      // A manifest describes its folder, so it is the last to leave and to arrive.
      for (Entry child :
          list().stream()
              .sorted(Comparator.comparing(entry -> entry.name().startsWith("_")))
              .toList()) {
        resolve(child.name()).moveTo(target.resolve(child.name()));
      }
    } else {
      ((S3Location) target).put(this::open);
    }
    delete();
  }

  @Override
  public boolean moveIfAbsent(Location target) throws IOException {
    boolean moved = ((S3Location) target).putIfAbsent(this::open);
    delete();
    return moved;
  }

  @Override
  public void delete() throws IOException {
    Lease.check(this);
    client().delete(path(), true);
  }

  private void upload(IOSupplier<InputStream> content, boolean onlyIfAbsent) throws IOException {
    try (InputStream in = content.get();
        FSDataOutputStream out = start(onlyIfAbsent)) {
      try {
        in.transferTo(out);
        Lease.check(this);
      } catch (IOException | RuntimeException e) {
        out.abort();
        throw e;
      }
    }
  }

  private FSDataOutputStream start(boolean onlyIfAbsent) throws IOException {
    Lease.check(this);
    FSDataOutputStreamBuilder<?, ?> file = client().createFile(path());
    file.overwrite(true);
    file.opt("fs.s3a.create.performance", true);
    if (onlyIfAbsent) {
      file.must("fs.option.create.conditional.overwrite", true);
    }
    return file.build();
  }

  private Path path() {
    return new Path("s3a", bucket.name(), "/" + key);
  }

  private FileSystem client() throws IOException {
    FileSystem client = CLIENTS.get(bucket);
    if (client == null) {
      Configuration hadoop = new Configuration();
      bucket.settings().forEach(hadoop::set);
      client = path().getFileSystem(hadoop);
      CLIENTS.put(bucket, client);
    }
    return client;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof S3Location location && label().equals(location.label());
  }

  @Override
  public int hashCode() {
    return label().hashCode();
  }

  @Override
  public String toString() {
    return label();
  }

  /**
   * Skips without reading. Hadoop fetches an object only at the first read, by when it may be gone.
   */
  private final class ObjectStream extends InputStream {
    private final FSDataInputStream object;
    private final long size;

    ObjectStream(FSDataInputStream object, long size) {
      this.object = object;
      this.size = size;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      try {
        return object.read(target, offset, length);
      } catch (FileNotFoundException e) {
        throw new NoSuchFileException(label());
      }
    }

    @Override
    public long skip(long count) throws IOException {
      long skipped = Math.max(0, Math.min(count, size - object.getPos()));
      object.seek(object.getPos() + skipped);
      return skipped;
    }

    @Override
    public void close() throws IOException {
      object.close();
    }
  }
}
