package dev.outfall.testkit;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

class FakeBrokerTest extends SinkSuite {
  @Override
  protected SinkFixture newDestination(TestPipeline pipeline) {
    String name = UUID.randomUUID().toString();
    FakeBroker.Topic topic = FakeBroker.topic(name);
    pipeline.with(new FakeBroker());
    return new SinkFixture() {
      @Override
      public Map<String, String> options() {
        return Map.of("connector", "broker", "topic", name);
      }

      @Override
      public List<Map<String, Object>> rows() {
        return topic.records;
      }

      @Override
      public void tamper() {
        topic.records.get(1).put("name", "changed");
      }

      @Override
      public void erase() {
        topic.records.clear();
        topic.markers.clear();
      }

      @Override
      public Optional<String> unacceptableText() {
        return Optional.of("'poison'");
      }
    };
  }
}
