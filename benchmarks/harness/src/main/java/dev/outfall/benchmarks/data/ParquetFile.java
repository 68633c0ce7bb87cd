package dev.outfall.benchmarks.data;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes rows with Parquet's own writer, which favours no contender. */
final class ParquetFile {
  private static final MessageType SCHEMA =
      MessageTypeParser.parseMessageType(
          """
          message orders {
            optional int64 id;
            optional int32 customer_id;
            optional int64 amount (DECIMAL(12,2));
            optional double score;
            optional binary name (STRING);
            optional binary country (STRING);
            optional boolean active;
            optional int64 created_at (TIMESTAMP(MICROS,true));
          }
          """);

  private ParquetFile() {}

  static void write(Iterator<Order> orders, Path file) throws IOException {
    try (ParquetWriter<Group> out =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withType(SCHEMA)
            .withCompressionCodec(CompressionCodecName.SNAPPY)
            .build()) {
      while (orders.hasNext()) {
        Order order = orders.next();
        out.write(
            new SimpleGroup(SCHEMA)
                .append("id", order.id())
                .append("customer_id", order.customerId())
                .append("amount", order.cents())
                .append("score", order.score())
                .append("name", order.name())
                .append("country", order.country())
                .append("active", order.active())
                .append("created_at", order.createdMillis() * 1000));
      }
    }
  }
}
