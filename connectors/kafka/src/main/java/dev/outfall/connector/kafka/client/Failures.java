package dev.outfall.connector.kafka.client;

import dev.outfall.api.OutageException;
import dev.outfall.api.OutfallException;
import dev.outfall.api.RefusedException;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.apache.kafka.common.errors.UnsupportedCompressionTypeException;
import org.apache.kafka.common.errors.UnsupportedForMessageFormatException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/** Says what an exception of Kafka's clients means to a user, and whether waiting can help. */
final class Failures {
  private Failures() {}

  static RuntimeException explain(Cluster cluster, Exception error) {
    if (error instanceof RuntimeException other && !(error instanceof KafkaException)) {
      return other;
    }
    if (error instanceof InterruptedException) {
      Thread.currentThread().interrupt();
    }
    // Bounded, since causes can form a loop.
    List<Throwable> causes =
        Stream.<Throwable>iterate(error, Objects::nonNull, Throwable::getCause).limit(20).toList();
    for (Throwable cause : causes) {
      OutfallException known = recognise(cluster, cause, error);
      if (known != null) {
        return known;
      }
    }
    String reason = text(causes.get(causes.size() - 1));
    // A client connects only once it is made, so what stops its making is in its settings.
    return text(error).matches("Failed to (construct|create new) [kK]afka.*")
        ? new RefusedException(
            "cannot set up a client for " + cluster + ": " + reason,
            "check the 'kafka.*' options, and the files that they name",
            error)
        : new OutageException(cluster + " failed: " + reason, null, error);
  }

  private static @Nullable OutfallException recognise(
      Cluster cluster, Throwable cause, Exception error) {
    String reason = text(cause);
    if (cause instanceof TimeoutException) {
      return new OutageException(
          cluster + " did not answer in time: " + reason,
          "check that it runs, that the addresses which it advertises can be reached from here,"
              + " and that 'kafka.security.protocol' fits the port",
          error);
    } else if (cause instanceof ConfigException && reason.contains("No resolvable bootstrap")) {
      return new OutageException(
          "cannot find the host of " + cluster, "check its spelling and the network", error);
    } else if (cause instanceof SslAuthenticationException) {
      return new OutageException(
          "the TLS handshake with " + cluster + " failed: " + text(innermost(cause)),
          "check that 'kafka.ssl.truststore.location' holds the authority of its certificate, and"
              + " that the certificate names this host",
          error);
    } else if (cause instanceof AuthenticationException) {
      return new OutageException(
          cluster + " refused the login: " + reason,
          "check the credentials, 'kafka.sasl.mechanism' and 'kafka.security.protocol'",
          error);
    } else if (cause instanceof AuthorizationException denial) {
      return new OutageException(cluster + " denied access: " + reason, grant(denial), error);
    } else if (cause instanceof ProducerFencedException
        || cause instanceof InvalidProducerEpochException) {
      return new OutageException(
          cluster + " ended the transaction: it timed out, or another writer took its place",
          "run one pipeline of this name at a time; if shards are slow to send, raise"
              + " 'kafka.transaction.timeout.ms'",
          error);
    } else if (cause instanceof InvalidConfigurationException
        || cause instanceof InvalidTopicException
        || cause instanceof InvalidRecordException
        || cause instanceof InvalidPartitionsException
        || cause instanceof InvalidReplicationFactorException
        || cause instanceof PolicyViolationException
        || cause instanceof UnsupportedVersionException
        || cause instanceof UnsupportedForMessageFormatException
        || cause instanceof UnsupportedCompressionTypeException) {
      return new RefusedException(cluster + " refused: " + reason, null, error);
    } else if (reason.contains("No serviceName defined")) {
      return new RefusedException(
          "cannot log in to " + cluster + " with Kerberos, which is the default: " + reason,
          "set 'kafka.sasl.mechanism', or 'kafka.sasl.kerberos.service.name' for Kerberos",
          error);
    } else if (reason.contains("transaction timeout is larger than")) {
      return new RefusedException(
          cluster + " does not allow so long a transaction",
          "set 'kafka.transaction.timeout.ms' to at most the brokers' transaction.max.timeout.ms",
          error);
    }
    return null;
  }

  private static String grant(AuthorizationException denial) {
    if (denial instanceof TopicAuthorizationException topic) {
      String names = String.join(", ", new TreeSet<>(topic.unauthorizedTopics()));
      return "check this user's ACLs for the topic" + (names.isEmpty() ? "" : " " + names);
    }
    return denial instanceof TransactionalIdAuthorizationException
        ? "grant this user Write and Describe on transactional ids with the prefix 'outfall.'"
        : "check this user's ACLs";
  }

  private static Throwable innermost(Throwable error) {
    return Objects.requireNonNullElse(error.getCause(), error);
  }

  private static String text(Throwable error) {
    String message = error.getMessage();
    return message == null || error instanceof FileSystemException
        ? error.getClass().getSimpleName() + (message == null ? "" : " " + message)
        : message;
  }
}
