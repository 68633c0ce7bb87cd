package dev.outfall.benchmarks.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;

/** Writes rows in the binary format of PostgreSQL's COPY. */
final class CopyFile {
  private static final long EPOCH_MILLIS = Instant.parse("2000-01-01T00:00:00Z").toEpochMilli();

  private CopyFile() {}

  static void write(Iterator<Order> orders, Path file) throws IOException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
      out.write("PGCOPY\n\377\r\n\0".getBytes(StandardCharsets.ISO_8859_1));
      out.write(new byte[8]);
      ByteBuffer row = ByteBuffer.allocate(256);
      while (orders.hasNext()) {
        encode(orders.next(), row.clear());
        out.write(row.array(), 0, row.position());
      }
      out.write(new byte[] {-1, -1});
    }
  }

  private static void encode(Order order, ByteBuffer row) {
    row.putShort((short) 8).putInt(8).putLong(order.id()).putInt(4).putInt(order.customerId());
    // A numeric: its count of digits, weight, sign and scale, then the digits in base 10,000.
    long whole = order.cents() / 100;
    row.putInt(14);
    for (long part :
        new long[] {3, 1, 0, 2, whole / 10_000, whole % 10_000, order.cents() % 100 * 100}) {
      row.putShort((short) part);
    }
    row.putInt(8).putDouble(order.score());
    for (String text : List.of(order.name(), order.country())) {
      row.putInt(text.length()).put(text.getBytes(UTF_8));
    }
    row.putInt(1).put((byte) (order.active() ? 1 : 0));
    row.putInt(8).putLong((order.createdMillis() - EPOCH_MILLIS) * 1000);
  }
}
