package dev.outfall.campaign;

import static java.util.Objects.requireNonNull;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.EndTxnRequest;
import org.apache.kafka.common.requests.RequestHeader;
import org.jspecify.annotations.Nullable;

/** Kafka's protocol, with no TLS. */
final class KafkaWire implements Wire {
  private @Nullable RequestHeader header;

  @Override
  public byte[] read(DataInputStream client) throws IOException {
    int length = client.readInt();
    byte[] message = ByteBuffer.allocate(Integer.BYTES + length).putInt(length).array();
    client.readFully(message, Integer.BYTES, length);
    return message;
  }

  @Override
  public Optional<String> commitIn(byte[] message) {
    ByteBuffer bytes = body(message);
    if (bytes.getShort(bytes.position()) != ApiKeys.END_TXN.id) {
      return Optional.empty();
    }
    header = RequestHeader.parse(bytes);
    EndTxnRequestData request = EndTxnRequest.parse(bytes, header.apiVersion()).data();
    return request.committed()
        ? Optional.of("EndTxn of " + request.transactionalId())
        : Optional.empty();
  }

  @Override
  public boolean confirms(byte[] reply) {
    return AbstractResponse.parseResponse(body(reply), requireNonNull(header))
        .errorCounts()
        .containsKey(Errors.NONE);
  }

  private static ByteBuffer body(byte[] message) {
    return ByteBuffer.wrap(message).position(Integer.BYTES);
  }
}
