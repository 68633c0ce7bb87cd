package dev.outfall.connector.delta;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.outfall.api.connector.Location;
import dev.outfall.formats.scan.ScannedFile;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.deletionvectors.DeletionVectorUtils;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** Where the log finds the numbers of a file's rows that count as deleted. */
@JsonIgnoreProperties(ignoreUnknown = true)
record DeletionVector(
    String storageType,
    String pathOrInlineDv,
    @Nullable Integer offset,
    int sizeInBytes,
    long cardinality)
    implements Serializable {

  /** Chooses a file's rows that are not deleted. */
  static ScannedFile.@Nullable Mask liveRows(Location root, DataFile file) {
    DeletionVector deleted = file.deletionVector();
    return deleted == null ? null : () -> deleted.load(root).negate();
  }

  /** Chooses the rows that this vector deletes and another does not. */
  ScannedFile.Mask beyond(Location root, @Nullable DeletionVector other) {
    return () -> other == null ? load(root) : load(root).and(other.load(root).negate());
  }

  private DeletionVectorDescriptor descriptor() {
    return new DeletionVectorDescriptor(
        storageType, pathOrInlineDv, Optional.ofNullable(offset), sizeInBytes, cardinality);
  }

  private LongPredicate load(Location root) {
    try {
      // This leaves a client with the pipeline's settings in Hadoop's cache, where Kernel finds it.
      Optional<Location.Entry> unused = root.stat();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return DeletionVectorUtils.loadNewDvAndBitmap(
                DefaultEngine.create(new Configuration()), TableLog.path(root), descriptor())
            ._2
        ::contains;
  }
}
