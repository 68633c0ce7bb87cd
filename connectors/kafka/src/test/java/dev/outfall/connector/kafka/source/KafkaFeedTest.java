package dev.outfall.connector.kafka.source;

import static dev.outfall.connector.kafka.source.Reading.batches;
import static dev.outfall.connector.kafka.source.Reading.refusal;
import static dev.outfall.connector.kafka.source.Reading.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.outfall.api.source.Feed;
import dev.outfall.api.source.LiveFeed;
import dev.outfall.api.source.LiveReader;
import dev.outfall.api.source.LiveSplit;
import dev.outfall.api.source.Slice;
import dev.outfall.connector.kafka.client.Service;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class KafkaFeedTest {
  @TempDir Path folder;

  private Reading reading(TestTopic topic, String options) throws Exception {
    return new Reading(folder, topic.name, options, Service.KAFKA);
  }

  @Test
  void readsOnlyCommittedRecordsAndStopsAtAnOpenTransaction() throws Exception {
    TestTopic topic = new TestTopic(1);
    Reading reading = reading(topic, "max_rows_per_batch = 2");
    try (var producer = TestTopic.transaction()) {
      producer.send(topic.record(0, "a")).get();
      producer.commitTransaction();
      producer.beginTransaction();
      for (String value : List.of("x", "y", "z")) {
        producer.send(topic.record(0, value)).get();
      }
      producer.abortTransaction();
      producer.beginTransaction();
      producer.send(topic.record(0, "b")).get();
      topic.send(0, "c");
      topic.awaitStableEnd(0, 6);
      Feed inside = reading(topic, "start_at = '{\"" + topic.name + "\":{\"0\":7}}'").once();
      String pastTheStableEnd = inside.advance(null).orElseThrow();

      assertThat(batches(reading.once(), null)).containsExactly(List.of("a"), List.of(), List.of());
      assertThat(reading.once().advance(pastTheStableEnd)).isEmpty();

      producer.commitTransaction();
      topic.awaitStableEnd(0, 9);
      assertThat(batches(reading(topic, "").once(), null)).containsExactly(List.of("a", "b", "c"));
      assertThat(batches(reading.once(), pastTheStableEnd)).containsExactly(List.of("c"));
    }
  }

  @Test
  void sharesABatchByLagAndEndsWithWhatWasThereAtTheStart() throws Exception {
    TestTopic topic = new TestTopic(3);
    topic.send(0, "a1", "a2", "a3", "a4", "a5", "a6");
    topic.send(2, "c1", "c2");
    Feed feed = reading(topic, "maxOffsetsPerTrigger = 4").once();

    String first = feed.advance(null).orElseThrow();
    topic.send(1, "late");

    assertThat(feed.lagRows()).hasValue(4);
    assertThat(values(feed.read(null, first))).containsExactly("a1", "a2", "a3", "c1");
    assertThat(batches(feed, first)).containsExactly(List.of("a4", "a5", "a6", "c2"));
    assertThat(feed.lagRows()).hasValue(0);
    assertThat(values(reading(topic, "").once().read(null, first)))
        .as("after a crash")
        .containsExactly("a1", "a2", "a3", "c1");
  }

  @Test
  void cutsALongRangeBySizeAndKeepsItsOrder() throws Exception {
    TestTopic topic = new TestTopic(1);
    String[] records =
        IntStream.range(0, 200).mapToObj(i -> i + "x".repeat(100_000)).toArray(String[]::new);
    topic.send(0, records);
    Feed feed = reading(topic, "").once();

    Slice.Splits slice = (Slice.Splits) feed.read(null, feed.advance(null).orElseThrow());

    assertThat(slice.splits())
        .hasSize(2)
        .allSatisfy(split -> assertThat(split.size()).isBetween(9_900_000L, 10_100_000L));
    assertThat(values(slice).equals(List.of(records))).isTrue();
  }

  @Test
  void aContinuousFeedFindsNewRecordsAndPartitions() throws Exception {
    TestTopic topic = new TestTopic(1);
    Feed feed = reading(topic, "").continuous();
    assertThat(feed.advance(null)).isEmpty();
    topic.send(0, "a");
    String first = await().until(() -> feed.advance(null), Optional::isPresent).orElseThrow();

    topic.growTo(2);
    topic.send(1, "b", "c");
    String second = await().until(() -> feed.advance(first), Optional::isPresent).orElseThrow();

    assertThat(values(feed.read(first, second))).containsExactly("b", "c");
    assertThat(second).matches("v1 " + topic.name + ":[\\w-]{22}:1,2");
  }

  @Test
  void noBatchWaitsForTheFetchThatTheLastOneLeftBehind() throws Exception {
    TestTopic topic = new TestTopic(2);
    topic.send(List.of(topic.record(0, "a"), topic.record(1, "b")));
    Feed feed = reading(topic, "").once();
    Slice slice = feed.read(null, feed.advance(null).orElseThrow());
    long fastest = Long.MAX_VALUE;

    for (int i = 0; i < 10; i++) {
      long start = System.nanoTime();
      assertThat(values(slice)).containsExactly("a", "b");
      fastest = Math.min(fastest, System.nanoTime() - start);
    }

    assertThat(Duration.ofNanos(fastest)).isLessThan(Duration.ofMillis(100));
  }

  @Test
  void startsAtATimeOrAtOffsetsAfterAnEmptyBatch() throws Exception {
    TestTopic topic = new TestTopic(3);
    long noon = Instant.parse("2024-03-31T12:00:00Z").toEpochMilli();
    topic.send(List.of(topic.record(noon - 1, null, "a"), topic.record(noon, null, "b")));
    topic.send(1, "c");
    String offsets = "start_at = '{\"" + topic.name + "\":{%s}}'";

    assertThat(batches(reading(topic, "start_at = '2024-03-31 12:00'").once(), null))
        .containsExactly(List.of(), List.of("b", "c"));
    assertThat(batches(reading(topic, offsets.formatted("\"0\":1,\"1\":-1,\"2\":-2")).once(), null))
        .containsExactly(List.of(), List.of("b"));
    Reading future = reading(topic, "start_at = '2999-01-01'");
    assertThat(batches(future.once(), null)).containsExactly(List.of());
    assertThat(future.warnings).singleElement().asString().contains("in the future");
    Map.of(
            "\"0\":0,\"1\":0", "no offset for partition 2",
            "\"0\":3,\"1\":0,\"2\":0", "give an offset from 0 to 2",
            "\"0\":0,\"3\":0", "which does not exist")
        .forEach(
            (given, problem) ->
                assertThat(
                        refusal(
                            () -> reading(topic, offsets.formatted(given)).once().advance(null)))
                    .contains(problem));
  }

  @Test
  void refusesADeletedTopicAndARecreatedOneThatHoldsMore() throws Exception {
    TestTopic topic = new TestTopic(1);
    topic.send(0, "a", "b");
    Reading reading = reading(topic, "");
    Feed running = reading.continuous();
    String position = running.advance(null).orElseThrow();
    Slice planned = running.read(null, position);
    assertThat(values(planned)).containsExactly("a", "b");

    topic.delete();
    assertThat(refusal(() -> reading.once().advance(position)))
        .contains("no longer has it", "--full-refresh");
    assertThat(refusal(() -> running.advance(position))).contains("no longer has it");
    assertThat(refusal(() -> values(planned))).contains("no longer has it");

    topic.create(1);
    topic.send(0, "x", "y", "z");
    assertThat(refusal(() -> reading.once().advance(position))).contains("recreated", "start_at");
    assertThat(refusal(() -> values(planned))).contains("recreated");
    assertThat(batches(reading.once(), null)).containsExactly(List.of("x", "y", "z"));
  }

  @Test
  void refusesOffsetsThatExpiredBeforeOrAfterPlanning() throws Exception {
    TestTopic topic = new TestTopic(1);
    topic.send(0, "a", "b", "c", "d");
    Reading reading = reading(topic, "max_rows_per_batch = 1");
    Feed feed = reading.once();
    String first = feed.advance(null).orElseThrow();
    Slice planned = feed.read(first, feed.advance(first).orElseThrow());

    topic.expireBefore(0, 3);

    String expected = "offsets 1 to 2 of partition 0 of topic '" + topic.name + "' expired";
    assertThat(refusal(() -> values(planned))).contains(expected, "retention");
    assertThat(refusal(() -> reading.once().advance(first))).contains(expected);
    assertThat(refusal(() -> values(reading.once().read(null, first)))).contains("offsets 0 to 2");
    assertThat(batches(reading.once(), null)).containsExactly(List.of("d"));
  }

  @Test
  void withoutTopicIdsItStillNoticesAShorterLogOrALostPartition() throws Exception {
    TestTopic topic = new TestTopic(1);
    topic.send(0, "a");
    Reading reading =
        new Reading(folder, topic.name, "", new Service("Hubs", false, false, false, 1000));
    String start = "v1 " + topic.name + "::";

    assertThat(reading.once().advance(null)).hasValue(start + "0-1");
    assertThat(batches(reading.once(), null)).containsExactly(List.of("a"));
    assertThat(refusal(() -> reading.once().advance(start + "5")))
        .contains("ends at offset 1, before offset 5");
    assertThat(refusal(() -> values(reading.once().read(start + "4", start + "5"))))
        .contains("ends at offset 1");
    assertThat(refusal(() -> values(reading.once().read(start + "0", start + "5"))))
        .contains("ends at offset 1");
    assertThat(refusal(() -> reading.once().advance(start + "1,0")))
        .contains("partition 1", "is gone");
  }

  @Test
  void followsPartitionsLiveAndHandsOverToBatches() throws Exception {
    TestTopic topic = new TestTopic(3);
    topic.send(0, "old");
    LiveFeed feed = reading(topic, "start_at = 'latest'").continuous();
    String origin = feed.origin();
    String id = Position.parse(origin).ranges().get(0).topic().id();
    assertThat(feed.follow(origin, 8)).hasSize(3);
    List<? extends LiveSplit> splits = feed.follow(origin, 2);
    AtomicBoolean ended = new AtomicBoolean();
    List<String> ends = new ArrayList<>();

    try (LiveReader even = SerializationUtils.clone(splits.get(0)).open(warning -> {}, ended::get);
        LiveReader odd = splits.get(1).open(warning -> {}, ended::get)) {
      topic.send(1, "b");
      assertThat(Reading.next(odd)).isEqualTo("b");
      topic.send(2, "c1", "c2");
      assertThat(Reading.next(even)).isEqualTo("c1");
      assertThat(even.recordId()).isEqualTo(id + ":2:0");
      ended.set(true);
      assertThat(Reading.next(odd)).isNull();
      ends.addAll(List.of(even.end(), odd.end()));
    }

    String reached = feed.reached(ends);
    assertThat(reached).endsWith(":1,1,1");
    assertThat(batches(reading(topic, "").once(), reached)).containsExactly(List.of("c2"));
    try (LiveReader again = feed.follow(reached, 2).get(0).open(warning -> {}, () -> false)) {
      assertThat(Reading.next(again)).isEqualTo("c2");
    }
    topic.delete();
    assertThat(refusal(() -> feed.follow(reached, 2))).contains("no longer has it");
  }
}
