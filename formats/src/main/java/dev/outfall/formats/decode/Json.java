package dev.outfall.formats.decode;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** The JSON parser's settings, and its complaints in plain words. */
final class Json {
  /** For a parser that reads one record. */
  static final JsonFactory FACTORY = factory(Limits.RECORD_PARTS);

  /** For one that reads records one after another, whose tokens would add up. */
  static final JsonFactory MANY_RECORDS = factory(StreamReadConstraints.DEFAULT_MAX_TOKEN_COUNT);

  private static final Pattern PARSER_DETAIL =
      Pattern.compile(
          "(?s)( \\(for \\w+ starting at| \\(start marker| \\(not recognized|: enable `"
              + "|: expected a valid value|: was expecting \\(JSON|, from `|\\n).*");

  private Json() {}

  /** Also takes NaN and Infinity without quotes, as Python writes them. */
  private static JsonFactory factory(long mostTokens) {
    return JsonFactory.builder()
        .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
        .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
        .streamReadConstraints(
            StreamReadConstraints.builder()
                .maxNestingDepth(Limits.NESTING)
                .maxNumberLength(Limits.NUMBER_CHARS)
                .maxTokenCount(mostTokens)
                .build())
        .build();
  }

  /** Tells whether a text is one well-formed object. */
  static boolean isObject(String text) throws IOException {
    try (JsonParser json = FACTORY.createParser(text)) {
      return json.nextToken() == JsonToken.START_OBJECT && json.skipChildren().nextToken() == null;
    } catch (JsonProcessingException e) {
      return false;
    }
  }

  static String describe(JsonProcessingException e) {
    String message = e.getOriginalMessage();
    if (message.startsWith("Unexpected end-of-input")) {
      return "the JSON is cut off";
    }
    String cause =
        StringUtils.uncapitalize(
            StringUtils.abbreviate(PARSER_DETAIL.matcher(message).replaceFirst(""), 200));
    return e instanceof StreamConstraintsException
        ? "the JSON is past a limit: " + cause + ")"
        : "the JSON is malformed: " + cause;
  }
}
