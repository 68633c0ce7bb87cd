package dev.outfall.language.spec;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.outfall.api.Place;
import dev.outfall.api.model.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Reads a spec in JSON. */
record JsonNodes(String file, String text, JsonParser parser) {
  static Node read(String file, String text) {
    try (JsonParser parser = new JsonFactory().createParser(text.toCharArray())) {
      JsonNodes nodes = new JsonNodes(file, text, parser);
      try {
        parser.nextToken();
        Node root = nodes.value(0);
        if (parser.nextToken() != null) {
          throw Node.unreadable(nodes.token(1), "the spec goes on after its end", null);
        }
        return root;
      } catch (JsonProcessingException e) {
        int at =
            (int)
                Math.min(
                    text.length(),
                    Math.max(
                        0,
                        (e.getLocation() == null ? parser.currentLocation() : e.getLocation())
                            .getCharOffset()));
        // Jackson would quote a bare word, which may be a password.
        throw Node.unreadable(
            new Place(file, text, at, at),
            "this is not JSON: "
                + e.getOriginalMessage()
                    .replaceFirst("(?s)token '.*", "word")
                    .replaceFirst("(?s) \\((for \\w+ starting|start marker) at.*", ""),
            null);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Node value(int depth) throws IOException {
    Place start = token(1);
    Node.checkDepth(depth, start);
    JsonToken token = parser.currentToken();
    if (token == JsonToken.START_OBJECT) {
      List<Node.Field> fields = new ArrayList<>();
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        Text name = new Text(parser.currentName(), token(parser.currentName().length() + 2));
        parser.nextToken();
        fields.add(new Node.Field(name, value(depth + 1)));
      }
      return new Node.Fields(fields, start);
    } else if (token == JsonToken.START_ARRAY) {
      List<Node> items = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        items.add(value(depth + 1));
      }
      return new Node.Items(items, start);
    } else if (token == null || token == JsonToken.VALUE_NULL) {
      return new Node.Nothing(start);
    }
    String value = parser.getText();
    return new Node.Scalar(
        value,
        token(
            token == JsonToken.VALUE_STRING
                ? (int) parser.currentLocation().getCharOffset() - start.start()
                : value.length()));
  }

  private Place token(int length) {
    int start =
        (int) Math.min(text.length(), Math.max(0, parser.currentTokenLocation().getCharOffset()));
    return new Place(file, text, start, Math.min(text.length(), start + length));
  }
}
