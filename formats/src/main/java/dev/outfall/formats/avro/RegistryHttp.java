package dev.outfall.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.outfall.api.OutageException;
import dev.outfall.api.OutfallException;
import dev.outfall.api.RefusedException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Serializable;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.StringUtils;

/** Sends a schema registry one request, and tells its answers from its failures. */
record RegistryHttp(List<RegistryAddress> servers) implements Serializable {
  /** What a registry said. A server that is no registry gives no error code. */
  record Answer(int status, JsonNode body) {
    int errorCode() {
      return body.path("error_code").asInt();
    }

    String message() {
      return StringUtils.abbreviate(body.path("message").asText("HTTP " + status), 600);
    }
  }

  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final Duration TIME_LIMIT = Duration.ofSeconds(30);
  private static final int MAX_ANSWER_BYTES = 16 << 20;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Follows no redirect, which could take the password to another host. */
  private static final HttpClient CLIENT =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .followRedirects(HttpClient.Redirect.NEVER)
          .connectTimeout(Duration.ofSeconds(10))
          .build();

  Answer get(String path) throws IOException {
    return send(path, HttpRequest.newBuilder());
  }

  Answer delete(String path) throws IOException {
    return send(path, HttpRequest.newBuilder().DELETE());
  }

  Answer post(String path, Map<String, String> body) throws IOException {
    return send(
        path,
        HttpRequest.newBuilder()
            .header("Content-Type", MEDIA_TYPE)
            .POST(HttpRequest.BodyPublishers.ofByteArray(JSON.writeValueAsBytes(body))));
  }

  /** Describes an answer that the caller cannot use. */
  OutfallException failure(Answer answer) {
    if (answer.status() == 401 || answer.status() == 403) {
      return new OutageException(
          this + " denied access: " + answer.message(),
          "check schema.registry.user and schema.registry.password, and that user's rights");
    } else if (answer.status() / 100 == 3) {
      return new RefusedException(
          this + " answered with a redirect, which is not followed",
          "set schema.registry to the registry's own URL");
    }
    return new OutageException(
        this + " gave no answer that a schema registry would: " + answer.message(),
        "check the host, port and path in schema.registry");
  }

  private Answer send(String path, HttpRequest.Builder request) throws IOException {
    String problem = "";
    for (RegistryAddress server : servers) {
      try {
        Answer answer = exchange(server, path, request.copy());
        if (answer.status() < 500 && answer.status() != 408 && answer.status() != 429) {
          return answer;
        }
        problem = answer.message();
      } catch (TimeoutException e) {
        problem = "no answer within " + TIME_LIMIT.toSeconds() + " seconds";
      } catch (ExecutionException e) {
        problem =
            e.getCause() instanceof ConnectException
                ? "cannot connect"
                : String.valueOf(e.getCause());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("interrupted while waiting for " + this);
      }
    }
    throw new OutageException(
        this + " is not available: " + problem,
        "check that it is running, and the URL in schema.registry");
  }

  private static Answer exchange(RegistryAddress server, String path, HttpRequest.Builder request)
      throws InterruptedException, ExecutionException, TimeoutException {
    request
        .uri(URI.create(server.url() + path))
        .header("Accept", MEDIA_TYPE + ", application/json");
    if (server.login() != null) {
      request.header(
          "Authorization",
          "Basic " + Base64.getEncoder().encodeToString(server.login().getBytes(UTF_8)));
    }
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    Future<HttpResponse<Void>> response =
        CLIENT.sendAsync(
            request.build(),
            HttpResponse.BodyHandlers.ofByteArrayConsumer(
                part ->
                    part.filter(unused -> body.size() < MAX_ANSWER_BYTES)
                        .ifPresent(body::writeBytes)));
    try {
      // A request's own time limit would end with the headers.
      int status = response.get(TIME_LIMIT.toSeconds(), TimeUnit.SECONDS).statusCode();
      return new Answer(status, parse(body.toByteArray()));
    } finally {
      response.cancel(true);
    }
  }

  private static JsonNode parse(byte[] body) {
    try {
      return JSON.readTree(body);
    } catch (IOException e) {
      return MissingNode.getInstance();
    }
  }

  @Override
  public String toString() {
    return "the schema registry at " + StringUtils.join(servers, ", ");
  }
}
