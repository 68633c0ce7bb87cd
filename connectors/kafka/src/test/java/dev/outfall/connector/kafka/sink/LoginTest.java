package dev.outfall.connector.kafka.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.fault.Step;
import dev.outfall.testkit.Fault;
import dev.outfall.testkit.TestPipeline;
import java.util.List;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.junit.jupiter.api.Test;

class LoginTest extends SinkCase {
  private static final String JAAS =
      "kafka.sasl.jaas.config = 'org.apache.kafka.common.security.scram.ScramLoginModule required"
          + " username=ann password=%s;'";

  @Test
  void resumesWithARotatedPasswordInJaasTextOrAnOption() throws Exception {
    rotate("first");
    logIn(1, JAAS.formatted("first"))
        .run(Fault.crash(Step.AFTER_COMMIT, 1))
        .failed(Failure.Kind.BUG);
    rotate("second");
    logIn(2, JAAS.formatted("second")).run().succeeded();
    rotate("third");
    logIn(3, "kafka.sasl.username = 'ann', kafka.sasl.password = 'third'").run().succeeded();
    assertThat(topic.read("%s")).isEqualTo(ids(3));
    assertVerified();
  }

  private static void rotate(String password) throws Exception {
    ScramCredentialInfo kind = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096);
    TestTopic.admin()
        .alterUserScramCredentials(List.of(new UserScramCredentialUpsertion("ann", kind, password)))
        .all()
        .get();
  }

  private TestPipeline logIn(int rows, String login) {
    return feedWith(
        rows,
        "id",
        "brokers = '%s', topic = '%s', kafka.security.protocol = 'SASL_PLAINTEXT', kafka.sasl.mechanism = 'SCRAM-SHA-256', %s"
            .formatted(topic.server.saslBrokers(), topic.name, login));
  }
}
