package dev.outfall.connector.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.outfall.engine.fault.Failure;
import dev.outfall.testkit.TestPipeline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandSinkTest {
  @TempDir Path folder;

  private TestPipeline pipeline(String command, String more) {
    return new TestPipeline(folder)
        .sql(
            "SET run.give_up_after = '10 ms'; CREATE SOURCE n WITH (connector = 'numbers', rows ="
                + " 8, shard = 4);CREATE SINK s FROM n WITH ("
                + TestPipeline.options(Map.of("connector", "command", "command", command))
                + more
                + ")");
  }

  @Test
  void givesTheWholeBatchTheSameIdOnEachAttempt() throws Exception {
    TestPipeline pipeline =
        pipeline(
            "echo $OUTFALL_BATCH_ID $(wc -l) >> calls; test -e open || { echo closed >&2; exit 9;"
                + " }",
            "");

    assertThat(pipeline.run().failed(Failure.Kind.OUTAGE)).contains("exited with 9: closed");
    pipeline.write("open", "");
    pipeline.run().succeeded();

    List<String> calls = Files.readAllLines(folder.resolve("calls"));
    assertThat(calls)
        .hasSizeGreaterThan(1)
        .containsOnly(calls.get(0))
        .allMatch(call -> call.endsWith(" 8"));
  }

  @Test
  void findsTheRowsThatItCallsBad() throws Exception {
    TestPipeline pipeline =
        pipeline(
            "cat > batch; if grep -E ':[26]}' batch; then exit 65; fi; cat batch >> log",
            ", on_error = 'dead_letter'");

    pipeline.run().succeeded();

    assertThat(Files.readAllLines(folder.resolve("log")))
        .map(line -> line.replaceAll("\\D", ""))
        .containsExactly("0", "1", "3", "4", "5", "7");
    assertThat(pipeline.lines("SELECT record, reason FROM dead_letters"))
        .containsExactlyInAnyOrder(
            "{\"id\":2}|its command exited with 65: {\"id\":2}",
            "{\"id\":6}|its command exited with 65: {\"id\":6}");
  }

  @Test
  void killsACommandThatHangsWithItsChildren() throws Exception {
    assertThat(
            pipeline("sleep 600 & echo $! > child; wait", ", timeout = '300 ms'")
                .run()
                .failed(Failure.Kind.OUTAGE))
        .contains("did not end within 0.3 s", "timeout");

    Path child = Path.of("/proc", Files.readString(folder.resolve("child")).strip(), "cmdline");
    await()
        .ignoreExceptions()
        .until(() -> !Files.exists(child) || Files.readString(child).isEmpty());
  }

  @Test
  void showsNoPartOfASecretThatItsLongOutputCutsInTwo() {
    assertThat(
            pipeline("printf '%s\\n%1990s' \"$TOKEN\" end; exit 1", ", env.TOKEN = '${TOKEN}'")
                .set("TOKEN", "a-long-secret-hunter22")
                .run()
                .failed(Failure.Kind.OUTAGE))
        .contains("exited with 1: end")
        .doesNotContain("hunter22");
  }

  @Test
  void namesAProgramThatIsMissing() {
    assertThat(pipeline("./no-such-program", "").run().failed(Failure.Kind.OUTAGE))
        .contains("127", "no-such-program", "install the program");
  }

  @Test
  void keepsAVariablesValueFromTheShell() throws Exception {
    String value = "a'b\"c $(touch ran) `touch ran`; \\ *\n#";

    pipeline("printf '%s|' ${V} \"x${V}\" 'y${V}' ${V} \"$E\" > out", ", env.E = '${V}'")
        .set("V", value)
        .run()
        .succeeded();

    assertThat(folder.resolve("out"))
        .hasContent(String.join("|", value, "x" + value, "y" + value, value, value, ""));
    assertThat(folder.resolve("ran")).doesNotExist();
    assertThat(pipeline("echo \"$(echo ${V})\"", "").set("V", value).run().refused())
        .contains("where the shell could run its value");
  }
}
