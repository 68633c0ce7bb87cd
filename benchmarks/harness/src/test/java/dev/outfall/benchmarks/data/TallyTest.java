package dev.outfall.benchmarks.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TallyTest {
  private static final Order A = new Order(1, 2, 3, 0.5, "anna10000000", "BR", true, 4);
  private static final Order B = Order.of(2, 0);

  private static Tally tally(Order... orders) {
    Tally.Counter counter = new Tally.Counter();
    Stream.of(orders).forEach(counter::add);
    return counter.tally();
  }

  @Test
  void ignoresOrderAndCountsRepeats() {
    assertThat(tally(A, B)).isEqualTo(tally(B, A));
    assertThat(tally(A, B, A)).extracting(Tally::rows, Tally::keys).containsExactly(3L, 2L);
  }

  @Test
  void seesAChangeInAnyColumn() {
    assertThat(
            Stream.of(
                    A,
                    new Order(9, 2, 3, 0.5, "anna10000000", "BR", true, 4),
                    new Order(1, 9, 3, 0.5, "anna10000000", "BR", true, 4),
                    new Order(1, 2, 9, 0.5, "anna10000000", "BR", true, 4),
                    new Order(1, 2, 3, Math.nextUp(0.5), "anna10000000", "BR", true, 4),
                    new Order(1, 2, 3, 0.5, "bert10000000", "BR", true, 4),
                    new Order(1, 2, 3, 0.5, "anna10000001", "BR", true, 4),
                    new Order(1, 2, 3, 0.5, "anna10000000", "US", true, 4),
                    new Order(1, 2, 3, 0.5, "anna10000000", "BR", false, 4),
                    new Order(1, 2, 3, 0.5, "anna10000000", "BR", true, 9))
                .map(order -> tally(order).checksum()))
        .doesNotHaveDuplicates();
  }

  @Test
  void changesVisitEachKeyOnce() {
    assertThat(new DataSet(0, 2000, 10, 1).tally().keys()).isEqualTo(2000);
  }

  @Test
  void jsonKeepsEveryValue() throws IOException {
    for (Order order : DataSet.of(5000, 1).all().toList()) {
      try (JsonParser json =
          OrderJson.parser(new ByteArrayInputStream(OrderJson.write(order).getBytes(UTF_8)))) {
        assertThat(OrderJson.read(json)).isEqualTo(order);
      }
    }
  }
}
