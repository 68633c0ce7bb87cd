package dev.outfall.engine.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.connector.Location;
import dev.outfall.api.row.Values;
import dev.outfall.engine.storage.LocalLocation;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

/** Checks our reader and hasher against rows that Spark itself encoded. */
class ShardFormatTest {
  private static final StructType MIXED =
      StructType.fromDDL(
          "n BIGINT, s STRING, d DECIMAL(30,4), a ARRAY<SMALLINT>, m MAP<STRING, DOUBLE>");

  private static List<byte[]> encode(StructType columns, List<Row> rows) {
    UnsafeProjection projection = UnsafeProjection.create(columns);
    return rows.stream()
        .map(
            row ->
                projection
                    .apply(
                        (InternalRow)
                            CatalystTypeConverters.createToCatalystConverter(columns).apply(row))
                    .copy()
                    .getBytes())
        .toList();
  }

  private static long hash(String ddl, Object... values) {
    StructType columns = StructType.fromDDL(ddl);
    return new RowHasher(columns)
        .hash(
            new BinaryValues(columns)
                .at(encode(columns, List.of(RowFactory.create(values))).get(0), 0));
  }

  private static ShardFile write(Location folder, List<byte[]> rows) throws IOException {
    return new ShardWriter(folder, MIXED)
        .write(
            new EncodedRows() {
              private int index = -1;

              @Override
              public boolean next() {
                return ++index < rows.size();
              }

              @Override
              public int size() {
                return rows.get(index).length;
              }

              @Override
              public void copyTo(byte[] target, int offset) {
                System.arraycopy(rows.get(index), 0, target, offset, size());
              }
            })
        .get(0);
  }

  @Property(seed = "3", tries = 15)
  void rowsReadBackInAnyOrderAndSumToTheDigest(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    List<Row> rows =
        IntStream.range(0, 1 + random.nextInt(200))
            .mapToObj(
                i ->
                    RowFactory.create(
                        random.nextInt(4) == 0 ? null : random.nextLong(),
                        "é".repeat(random.nextInt(random.nextInt(30) == 0 ? 200_000 : 9)),
                        new BigDecimal(new BigInteger(90, random).negate(), 4),
                        IntStream.range(0, random.nextInt(80))
                            .mapToObj(
                                j -> j % 7 == 0 ? null : Short.valueOf((short) random.nextInt()))
                            .toList(),
                        Map.of("k" + i, random.nextDouble())))
            .toList();
    Location folder = LocalLocation.of(Files.createTempDirectory("shard"));
    ShardFile shard = write(folder, encode(MIXED, rows));
    List<Integer> order = new ArrayList<>(IntStream.range(0, rows.size()).boxed().toList());
    Collections.shuffle(order, random);
    long digest = 0;
    try (ShardReader reader = new ShardReader(folder, shard, MIXED)) {
      for (int ordinal : order) {
        Values row = reader.row(ordinal);
        Values array = row.getArray(3);
        assertThat(
                RowFactory.create(
                    row.isNull(0) ? null : row.getLong(0),
                    row.getString(1),
                    row.getDecimal(2),
                    IntStream.range(0, array.size())
                        .mapToObj(
                            j -> array.isNull(j) ? null : Short.valueOf((short) array.getLong(j)))
                        .toList(),
                    Map.of(row.getMapKeys(4).getString(0), row.getMapValues(4).getDouble(0))))
            .isEqualTo(rows.get(ordinal));
        digest += new RowHasher(MIXED).hash(row);
      }
    } finally {
      folder.delete();
    }
    assertThat(shard.rows()).isEqualTo(rows.size());
    assertThat(shard.digest()).isEqualTo(digest);
  }

  @Test
  void theHashSurvivesWideningReorderingAndNullColumns() {
    assertThat(
            List.of(
                hash("B DECIMAL(38,10), a BIGINT, added STRING", new BigDecimal("7.05"), -3L, null),
                hash("a DOUBLE, b DECIMAL(12,4)", -3.0, new BigDecimal("7.05")),
                hash(
                    "a DECIMAL(30,2), b DECIMAL(3,2)",
                    new BigDecimal("-3"),
                    new BigDecimal("7.05"))))
        .containsOnly(hash("a TINYINT, b DECIMAL(10,2)", (byte) -3, new BigDecimal("7.05")));
    assertThat(hash("f DOUBLE", (double) 0.1f)).isEqualTo(hash("f FLOAT", 0.1f));
  }

  @Test
  void theHashTellsNearlyEqualRowsApart() {
    assertThat(
            List.of(
                hash("a INT, b INT", 1, 2),
                hash("a INT, b INT", 2, 1),
                hash("a INT, b INT", 0, null),
                hash("a INT, b INT", null, 0),
                hash("a INT, b INT", null, null),
                hash("a STRING", ""),
                hash("a STRING", " "),
                hash("a DOUBLE", 0.1),
                hash("a FLOAT", 0.1f),
                hash("a BIGINT", 9007199254740993L),
                hash("a BIGINT", 9007199254740992L),
                hash("a ARRAY<INT>", List.of(1, 2)),
                hash("a ARRAY<INT>", List.of(2, 1)),
                hash("a ARRAY<INT>", List.of()),
                hash("a ARRAY<INT>", List.of(0)),
                hash("a MAP<INT, INT>", Map.of(1, 2)),
                hash("a MAP<INT, INT>", Map.of(2, 1))))
        .doesNotHaveDuplicates();
  }

  @Test
  void theHashNeverChangesSinceDigestsAreStored() {
    assertThat(
            hash(
                MIXED.toDDL(),
                1L,
                "größe",
                new BigDecimal("12345678901234567890123.45"),
                Arrays.asList((short) 1, null),
                Map.of("k", 0.5)))
        .isEqualTo(-9077634900135399462L);
  }
}
