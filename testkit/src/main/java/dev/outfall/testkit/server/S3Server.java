package dev.outfall.testkit.server;

import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.storage.LocalLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SeaweedFS, an S3-compatible server, on loopback. One is shared by all the tests of a JVM. */
public final class S3Server {
  private static final String KEY = "outfall";
  private static final String BUCKET = "tests";
  private static final String CLIENT =
      """
      import pyarrow.fs
      s3 = pyarrow.fs.S3FileSystem(access_key=args[0], secret_key=args[1], endpoint_override=args[2], region='us-east-1', allow_bucket_creation=True)
      """;
  private static @Nullable S3Server shared;

  private final String secret = "sk" + UUID.randomUUID().toString().replace("-", "");
  private final String endpoint;
  private int folders;

  private S3Server(Path weed) throws IOException {
    Path folder = Files.createTempDirectory("outfall-s3-");
    Path identities =
        Files.writeString(
            folder.resolve("s3.json"),
            """
            {"identities": [{"name": "tests", "credentials": [{"accessKey": "%s", "secretKey": "%s"}], "actions": ["Admin", "Read", "Write", "List"]}]}
            """
                .formatted(KEY, secret));
    List<String> command =
        new ArrayList<>(
            List.of(
                weed.toString(),
                "server",
                "-s3",
                "-dir=" + folder,
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=256",
                "-volume.max=40",
                "-s3.port.iceberg=0",
                "-s3.config=" + identities,
                "-s3.localSocket=" + folder.resolve("s3.sock"),
                "-filer.localSocket=" + folder.resolve("filer.sock")));
    List<String> parts =
        List.of(
            "s3.port",
            "s3.port.grpc",
            "master.port",
            "master.port.grpc",
            "volume.port",
            "volume.port.grpc",
            "filer.port",
            "filer.port.grpc");
    List<Integer> ports = Daemon.freePorts(parts.size());
    IntStream.range(0, parts.size())
        .forEach(i -> command.add("-" + parts.get(i) + "=" + ports.get(i)));
    endpoint = "http://127.0.0.1:" + ports.get(0);
    Daemon server = new Daemon(command, Map.of(), folder.resolve("server.log"));
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  server.close();
                  Failure.outside(LocalLocation.of(folder)::delete);
                }));
    server.awaitLine("Start Seaweed S3 API Server");
    python("s3.create_dir('" + BUCKET + "')");
  }

  /** Returns the JVM's server, starting it on first use. Without SeaweedFS, the test is skipped. */
  public static synchronized S3Server shared() throws IOException {
    if (shared == null) {
      shared =
          new S3Server(
              Programs.find("weed")
                  .orElseThrow(
                      () -> Programs.missing("SeaweedFS", "put its program 'weed' on the PATH")));
    }
    return shared;
  }

  /** Returns the address of a folder that holds nothing. */
  public synchronized String newFolder() {
    return "s3://" + BUCKET + "/test" + ++folders;
  }

  public String secret() {
    return secret;
  }

  /**
   * Returns the Spark settings with which a client reaches this server, and looks for keys nowhere
   * else.
   */
  public Map<String, String> settings() {
    return Map.of(
        "spark.hadoop.fs.s3a.endpoint",
        endpoint,
        "spark.hadoop.fs.s3a.endpoint.region",
        "us-east-1",
        "spark.hadoop.fs.s3a.path.style.access",
        "true",
        "spark.hadoop.fs.s3a.access.key",
        KEY,
        "spark.hadoop.fs.s3a.secret.key",
        secret,
        "spark.hadoop.fs.s3a.aws.credentials.provider",
        "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
  }

  /** Returns those settings as a pipeline's statements. */
  public String statements() {
    return settings().entrySet().stream()
        .map(setting -> "SET " + setting.getKey() + " = '" + setting.getValue() + "';\n")
        .collect(Collectors.joining());
  }

  /** Copies a folder to the local disk with pyarrow's client, and returns the copy. */
  public Path download(String address, Path parent) throws IOException {
    Path copy = Files.createTempDirectory(parent, "download");
    python(
        """
        import pathlib
        for found in s3.get_file_info(pyarrow.fs.FileSelector(args[3], recursive=True, allow_not_found=True)):
            if found.is_file:
                file = pathlib.Path(args[4] + found.path[len(args[3]):])
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(s3.open_input_stream(found.path, compression=None).read())
        """,
        key(address),
        copy.toString());
    return copy;
  }

  /** Writes an object with pyarrow's client. */
  public void upload(String address, String content) throws IOException {
    python(
        "with s3.open_output_stream(args[3]) as out: out.write(args[4].encode())",
        key(address),
        content);
  }

  private static String key(String address) {
    return address.substring("s3://".length());
  }

  private void python(String code, String... more) throws IOException {
    PythonReaders.run(
        CLIENT + code,
        Stream.concat(Stream.of(KEY, secret, endpoint), Stream.of(more)).toArray(String[]::new));
  }
}
