package dev.outfall.campaign;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.regex.Pattern;

/** PostgreSQL's protocol, with no TLS. */
final class PostgresWire implements Wire {
  private static final Pattern RECEIPT =
      Pattern.compile("(INSERT INTO|UPDATE) \\S*_outfall_receipts");
  private static final Pattern TABLE = Pattern.compile("LOCK TABLE ONLY (\\S+)");

  private boolean greeted;
  private boolean wroteReceipt;
  private String table = "";

  @Override
  public byte[] read(DataInputStream client) throws IOException {
    // Only the first message has no type. A length counts its own four bytes.
    byte[] type = client.readNBytes(greeted ? 1 : 0);
    greeted = true;
    int length = client.readInt();
    byte[] message = ByteBuffer.allocate(type.length + length).put(type).putInt(length).array();
    client.readFully(message, type.length + Integer.BYTES, length - Integer.BYTES);
    return message;
  }

  @Override
  public Optional<String> commitIn(byte[] message) {
    if (message[0] != 'P') {
      return Optional.empty();
    }
    String statement = new String(message, ISO_8859_1);
    TABLE.matcher(statement).results().findFirst().ifPresent(lock -> table = lock.group(1));
    wroteReceipt |= RECEIPT.matcher(statement).find();
    return wroteReceipt && statement.contains("\0COMMIT\0")
        ? Optional.of("COMMIT of " + table)
        : Optional.empty();
  }

  @Override
  public boolean confirms(byte[] reply) {
    return new String(reply, ISO_8859_1).contains("COMMIT\0");
  }
}
