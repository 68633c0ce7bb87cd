package dev.outfall.connector.jdbc;

import dev.outfall.testkit.SinkFixture;
import dev.outfall.testkit.SinkSuite;
import dev.outfall.testkit.TestPipeline;

class PostgresSuiteTest extends SinkSuite {
  @Override
  protected SinkFixture newDestination(TestPipeline pipeline) throws Exception {
    return PostgresFixture.create();
  }
}
