package dev.outfall.connector.jdbc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.row.Values;
import dev.outfall.engine.outbox.BinaryValues;
import dev.outfall.testkit.server.PostgresServer;
import java.io.ByteArrayInputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Properties;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.From;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;
import org.postgresql.Driver;
import org.postgresql.PGConnection;

class NumericEncoderTest {
  private static PostgresServer.Database database;

  /** The column has no precision of its own, so the server corrects nothing. */
  @Property(seed = "20240331", tries = 60)
  void theServerReadsTheNumberThatWasWritten(
      @ForAll @IntRange(min = 1, max = 38) int precision,
      @ForAll @IntRange(max = 38) int anyScale,
      @ForAll @Size(40) List<@From("digits") BigInteger> digits)
      throws Exception {
    DecimalType type = DataTypes.createDecimalType(precision, anyScale % (precision + 1));
    List<BigDecimal> numbers =
        digits.stream()
            .map(
                number ->
                    new BigDecimal(number.remainder(BigInteger.TEN.pow(precision)), type.scale()))
            .toList();
    CopyEncoder encoder = NumericEncoder.of(type);
    CopyBuffer copy = new CopyBuffer();
    copy.reserve(CopyWriter.HEADER.length()).put(CopyWriter.HEADER.getBytes(ISO_8859_1));
    for (BigDecimal number : numbers) {
      copy.reserve(Short.BYTES).putShort((short) 1);
      encoder.encode(row(type, number), 0, copy);
    }
    copy.reserve(Short.BYTES).putShort(CopyWriter.TRAILER);

    assertThat(asTheServerPrints(copy))
        .isEqualTo(numbers.stream().map(BigDecimal::toPlainString).toList());
  }

  /** Runs of zeros and of nines, of any length, fall on every side of a group's edge. */
  @Provide
  Arbitrary<BigInteger> digits() {
    Arbitrary<String> run =
        Combinators.combine(
                Arbitraries.of("0", "0", "9", "1", "705"), Arbitraries.integers().between(1, 13))
            .as(String::repeat);
    return Combinators.combine(Arbitraries.of("", "-"), run.list().ofMinSize(1).ofMaxSize(6))
        .as((sign, runs) -> new BigInteger(sign + String.join("", runs)));
  }

  private static Values row(DecimalType type, BigDecimal number) {
    UnsafeRowWriter writer = new UnsafeRowWriter(1);
    writer.resetRowWriter();
    writer.write(0, Decimal.apply(number), type.precision(), type.scale());
    return new BinaryValues(new StructType().add("n", type)).at(writer.getRow().getBytes(), 0);
  }

  private static List<String> asTheServerPrints(CopyBuffer copy) throws Exception {
    database = database == null ? PostgresServer.shared().newDatabase() : database;
    try (Session session = new Session(new Driver().connect(database.url(), new Properties()))) {
      session.execute("CREATE TEMPORARY TABLE numbers (n numeric)");
      session
          .connection()
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyIn(
              "COPY numbers FROM STDIN (FORMAT binary)",
              new ByteArrayInputStream(copy.array(), 0, copy.size()));
      return session.texts("SELECT n::text FROM numbers");
    }
  }
}
