package dev.outfall.connector.kafka.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OffsetsTest {
  @Property(seed = "1", tries = 300)
  void sharesAddUpAndStayInProportion(@ForAll long seed) {
    Random random = new Random(seed);
    List<Range> ranges = ranges(random);
    long total = ranges.stream().mapToLong(Range::length).sum();
    long most = 1 + random.nextLong(1L << random.nextInt(45));

    List<Range> shares = KafkaFeed.share(ranges, most);

    assertThat(shares.stream().mapToLong(Range::length).sum()).isEqualTo(Math.min(most, total));
    assertThat(shares)
        .zipSatisfy(
            ranges,
            (share, range) -> {
              double fair = range.length() * Math.min(1, (double) most / total);
              assertThat(share.from()).isEqualTo(range.from());
              assertThat(share.length()).isBetween(0L, range.length());
              assertThat((double) share.length()).isBetween(fair - 1.01, fair + 1.01);
            });
  }

  @Property(seed = "2", tries = 100)
  void aPositionSurvivesItsText(@ForAll long seed) {
    Position position = new Position(ranges(new Random(seed)));

    assertThat(Position.parse(position.toString())).isEqualTo(position);
  }

  @Test
  void aPositionOfAnotherVersionIsRefused() {
    assertThat(Reading.refusal(() -> Position.parse("v2 t:x:1"))).contains("a later one");
  }

  @ParameterizedTest
  @CsvSource({
    "2024-03-31, 2024-03-30T16:00:00Z",
    "2024-03-31 08:30, 2024-03-31T00:30:00Z",
    "2024-03-31T08:30:01.5Z, 2024-03-31T08:30:01.500Z",
    "2024-03-31T08:30:00-02:00, 2024-03-31T10:30:00Z"
  })
  void aTimeIsInThePipelinesZoneUnlessItHasItsOwn(String text, Instant time) {
    assertThat(StartOption.parse(text, ZoneId.of("Asia/Shanghai"), List.of()))
        .isEqualTo(new StartAt.Time(time));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          newest                   | no place to start
          1711872000000            | no place to start
          2024-02-30               | not a time
          {"orders":{"0":1}        | malformed
          {"orders":{"0":1,"0":2}} | a key twice
          {"order":{"0":1}}        | did you mean 'orders'
          {"orders":{"0":-3}}      | not a partition and its offset
          {"orders":{"0":1.5}}     | not a partition and its offset
          {"orders":{"x":1}}       | not a partition and its offset
          {"orders":7}             | no offsets for the topic
          """)
  void aStartThatMeansNothingIsRefused(String text, String problem) {
    assertThat(Reading.refusal(() -> StartOption.parse(text, ZoneOffset.UTC, List.of("orders"))))
        .contains(problem);
  }

  @Test
  void aPoolLendsAClientAgainUntilItHasIdledTooLong() {
    List<String> closed = new CopyOnWriteArrayList<>();
    IdlePool<String> patient = new IdlePool<>(Duration.ofHours(1), closed::add);
    patient.giveBack("key", "kept");
    new IdlePool<String>(Duration.ofMillis(100), closed::add).giveBack("key", "old");

    assertThat(patient.borrow("other", () -> "new")).isEqualTo("new");
    assertThat(patient.borrow("key", () -> "new")).isEqualTo("kept");
    assertThat(patient.borrow("key", () -> "new")).isEqualTo("new");
    await().until(() -> closed.equals(List.of("old")));
  }

  private static List<Range> ranges(Random random) {
    List<Range> ranges = new ArrayList<>();
    for (Topic topic : List.of(new Topic("a-1.b_", "x-_9"), new Topic("c", ""))) {
      for (int number = 0, count = 1 + random.nextInt(5); number < count; number++) {
        long from = random.nextLong(1L << 50);
        ranges.add(
            new Range(topic, number, from, from + random.nextLong(1L << random.nextInt(42))));
      }
    }
    return ranges;
  }
}
