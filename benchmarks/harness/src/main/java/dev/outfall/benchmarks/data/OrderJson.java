package dev.outfall.benchmarks.data;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;

/** Writes and reads a row as JSON. */
public final class OrderJson {
  private static final JsonFactory JSON = new JsonFactory();

  private OrderJson() {}

  public static String write(Order order) {
    return "{\"id\":"
        + order.id()
        + ",\"customer_id\":"
        + order.customerId()
        + ",\"amount\":"
        + BigDecimal.valueOf(order.cents(), 2)
        + ",\"score\":"
        + order.score()
        + ",\"name\":\""
        + order.name()
        + "\",\"country\":\""
        + order.country()
        + "\",\"active\":"
        + order.active()
        + ",\"created_at\":\""
        + Instant.ofEpochMilli(order.createdMillis())
        + "\"}";
  }

  public static JsonParser parser(InputStream in) throws IOException {
    return JSON.createParser(in).enable(JsonParser.Feature.USE_FAST_DOUBLE_PARSER);
  }

  /** Reads the next object, whose fields must be in the columns' order. */
  public static Order read(JsonParser in) throws IOException {
    in.nextToken();
    Order order =
        new Order(
            field(in, "id").getLongValue(),
            field(in, "customer_id").getIntValue(),
            field(in, "amount").getDecimalValue().movePointRight(2).longValueExact(),
            field(in, "score").getDoubleValue(),
            field(in, "name").getText(),
            field(in, "country").getText(),
            field(in, "active").getBooleanValue(),
            millis(field(in, "created_at").getText()));
    if (in.nextToken() != JsonToken.END_OBJECT) {
      throw new IOException("A record has the extra field " + in.currentName());
    }
    return order;
  }

  /** Reads the rest of a key whose opening brace has been read. */
  public static long readKey(JsonParser in) throws IOException {
    long id = field(in, "id").getLongValue();
    in.nextToken();
    return id;
  }

  private static JsonParser field(JsonParser in, String name) throws IOException {
    if (!name.equals(in.nextFieldName())) {
      throw new IOException("A record lacks the field " + name);
    }
    in.nextToken();
    return in;
  }

  /** {@link Instant#parse} would take longer than all the rest of a check. */
  private static long millis(String time) {
    int digits = time.length() - "2025-01-01T00:00:00.Z".length();
    if (digits != 3 || !time.endsWith("Z")) {
      return Instant.parse(time).toEpochMilli();
    }
    long day =
        LocalDate.of(number(time, 0, 4), number(time, 5, 7), number(time, 8, 10)).toEpochDay();
    long minute = (day * 24 + number(time, 11, 13)) * 60 + number(time, 14, 16);
    return (minute * 60 + number(time, 17, 19)) * 1000 + number(time, 20, 23);
  }

  private static int number(String text, int from, int to) {
    return Integer.parseInt(text, from, to, 10);
  }
}
