package dev.outfall.testkit.server;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL server on a free loopback port. One is shared by all the tests of a JVM. */
public final class PostgresServer {
  private static final String USER = "outfall";
  private static final String HOST = "127.0.0.1";
  private static final boolean IS_ROOT = "root".equals(System.getProperty("user.name"));
  private static @Nullable PostgresServer shared;

  private final Path programs;
  private final Path folder;
  private final int port;
  private final String password = "pw" + UUID.randomUUID().toString().replace("-", "");
  private int databases;
  private boolean running;

  private PostgresServer(Path programs) throws IOException {
    this.programs = programs;
    this.folder = Files.createTempDirectory("outfall-postgres-");
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      this.port = socket.getLocalPort();
    }
  }

  /**
   * Returns the JVM's server, starting it on first use. Without PostgreSQL, the test is skipped.
   */
  public static synchronized PostgresServer shared() throws IOException, InterruptedException {
    if (shared == null) {
      PostgresServer server = new PostgresServer(findPrograms());
      Runtime.getRuntime().addShutdownHook(new Thread(server::discard));
      server.initialize();
      server.start();
      shared = server;
    }
    return shared;
  }

  /** Creates an empty database. */
  public synchronized Database newDatabase() throws IOException, InterruptedException {
    Database database = new Database("test" + ++databases);
    new Database("postgres").psql("CREATE DATABASE " + database.name);
    return database;
  }

  /** Stops the server as a crash would. A test that does this must start it again. */
  public synchronized void stop() throws IOException, InterruptedException {
    if (running) {
      asOwner("pg_ctl", "stop", "--mode=immediate");
      running = false;
    }
  }

  /** Ends the server and its backends with SIGKILL. A test that does this must start it again. */
  public synchronized void kill() throws IOException {
    long id = Long.parseLong(Files.readAllLines(folder.resolve("data/postmaster.pid")).get(0));
    ProcessHandle server = ProcessHandle.of(id).orElseThrow();
    List<ProcessHandle> all = Stream.concat(Stream.of(server), server.descendants()).toList();
    all.forEach(ProcessHandle::destroyForcibly);
    // A new server refuses to start while a process of the old one is left.
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> all.stream().noneMatch(ProcessHandle::isAlive));
    running = false;
  }

  public int port() {
    return port;
  }

  /** Starts the server, with the same port and data as before, unless it is running. */
  public synchronized void start() throws IOException, InterruptedException {
    if (!running) {
      asOwner("pg_ctl", "start", "--wait", "--log=" + folder.resolve("server.log"));
      running = true;
    }
  }

  /** One database, and a superuser's login to it. */
  public final class Database {
    private final String name;

    private Database(String name) {
      this.name = name;
    }

    public String name() {
      return name;
    }

    public String user() {
      return USER;
    }

    public String password() {
      return password;
    }

    /** Returns {@code host:port/database}. */
    public String address() {
      return HOST + ":" + port + "/" + name;
    }

    /** Returns a JDBC URL that holds the login. */
    public String url() {
      return "jdbc:postgresql://" + address() + "?user=" + USER + "&password=" + password;
    }

    /**
     * Runs statements with the psql program, in UTC.
     *
     * @return a line for each row, with "|" between its values
     */
    public List<String> psql(String sql) throws IOException, InterruptedException {

      return Programs.run(
              List.of(
                  programs.resolve("psql").toString(),
                  "--no-psqlrc",
                  "--quiet",
                  "--no-align",
                  "--tuples-only",
                  "--dbname=" + login() + "?client_encoding=UTF8&options=-cTimeZone%3DUTC",
                  "--command=" + sql))
          .lines()
          .toList();
    }

    /** Returns statements that make the database's tables and rows again. */
    public String dump() throws IOException, InterruptedException {
      return Programs.run(
              List.of(
                  programs.resolve("pg_dump").toString(),
                  "--inserts",
                  "--no-owner",
                  "--dbname=" + login()))
          .replaceAll("(?m)^(--|\\\\|SET ).*\n", "");
    }

    private String login() {
      return "postgresql://" + USER + ":" + password + "@" + address();
    }
  }

  private static Path findPrograms() throws IOException {
    Optional<Path> onPath = Programs.find("initdb");
    if (onPath.isPresent()) {
      return onPath.get().toRealPath().resolveSibling("");
    }
    Path versions = Path.of("/usr/lib/postgresql");
    try (Stream<Path> found = Files.isDirectory(versions) ? Files.list(versions) : Stream.empty()) {
      return found
          .map(version -> version.resolve("bin"))
          .filter(bin -> Files.isExecutable(bin.resolve("initdb")))
          .max(Comparator.naturalOrder())
          .orElseThrow(
              () -> Programs.missing("PostgreSQL's initdb", "install the 'postgresql' package"));
    }
  }

  private void initialize() throws IOException, InterruptedException {
    Path passwordFile = Files.writeString(folder.resolve("password"), password);
    if (IS_ROOT) {
      Programs.run(List.of("chown", "-R", "postgres", folder.toString()));
    }
    asOwner(
        "initdb",
        "--username=" + USER,
        "--pwfile=" + passwordFile,
        "--auth=scram-sha-256",
        "--encoding=UTF8",
        "--locale=C",
        "--no-sync");
    // Tests end the server's processes, never the machine, so nothing needs to reach the disk.
    String settings =
        """
        listen_addresses = '%s'
        port = %s
        unix_socket_directories = ''
        fsync = off
        """
            .formatted(HOST, port);
    Files.writeString(folder.resolve("data/postgresql.conf"), settings, StandardOpenOption.APPEND);
  }

  /** Runs one of the server's own programs, which refuse to run as root. */
  private void asOwner(String program, String... arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    if (IS_ROOT) {
      command.addAll(List.of("runuser", "-u", "postgres", "--"));
    }
    command.add(programs.resolve(program).toString());
    command.add("--pgdata=" + folder.resolve("data"));
    command.addAll(List.of(arguments));
    Programs.run(command);
  }

  private void discard() {
    try {
      stop();
      Programs.run(List.of("rm", "-r", folder.toString()));
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException("Cannot remove the test server in " + folder, e);
    }
  }
}
