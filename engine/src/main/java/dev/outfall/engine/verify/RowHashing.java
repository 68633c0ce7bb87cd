package dev.outfall.engine.verify;

import dev.outfall.api.row.Values;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.outbox.RowHasher;
import dev.outfall.engine.spark.RowJson;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.spark.sql.types.StructType;

/** Hashes rows for a comparison, and spells out those with the wanted hashes. */
final class RowHashing {
  private final RowHasher whole;
  private final RowHasher key;
  private final RowJson json;
  private final Set<Long> wanted;

  RowHashing(StructType columns, List<String> keyColumns, Set<Long> wanted) {
    this.whole = new RowHasher(columns);
    this.key = new RowHasher(columns, keyColumns);
    this.json = new RowJson(columns);
    this.wanted = wanted;
  }

  HashedRow of(Values row, boolean deleted, Callable<byte[]> encoded) {
    long hash = whole.hash(row);
    long keyHash = key.hash(row);
    try {
      return new HashedRow(
          hash,
          keyHash,
          deleted,
          !deleted && wanted.contains(hash) ? json.of(encoded.call()) : null);
    } catch (Exception e) {
      throw Failure.unchecked(e);
    }
  }
}
