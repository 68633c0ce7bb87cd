package dev.outfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each password has {@code ter2} in it. These commands connect to nothing. */
class MistypedSecretsTest {
  private static final List<String> URLS =
      List.of(
          "jdbc:postgres//db/shop?user=ann&pw=hunter2",
          "jdbc:postgresql://ann:hunter2/shop",
          "jdbc:postgresql://db/shop:ann:hunter2",
          "jdbc:postgresql://db/shop ann hunter2",
          "jdbc:postgresql://db/shop?user=ann:hunter2",
          "jdbc:postgresql://db/shop?user=ann;pw=hunter2",
          "jdbc:postgresql://db/shop?password=hun&ter2",
          "jdbc:postgresql://db/shop&password=hun ter2",
          "jdbc:oracle:thin:ann/hunter2@db",
          "postgresql://ann;hunter2@db/shop",
          "postgresql://ann:hun/ter2@db/shop",
          "postgresql//ann:hun ter2@db/shop",
          "jdbc:sqlite:shop.db;password=hunter2",
          "jdbc:sqlite://ann:hunter2@db/shop");

  private static final String KAFKA =
      "connector = 'kafka', brokers = 'db:9092', topic = 't', kafka.security.protocol = 'SASL_SSL',"
          + " ";

  @TempDir Path folder;

  @Test
  void aMistypedUrlIsRefusedUnseenWhereverItIsGiven() throws IOException {
    List<String> sinks = new ArrayList<>();
    List<String> flags = new ArrayList<>();
    for (String url : URLS) {
      sinks.add("connector = 'jdbc', url = '" + url + "'");
      sinks.add("connector = 'jdbc', url = '${U" + flags.size() + "}'");
      flags.add("--set=U" + flags.size() + "=" + url);
    }
    assertEachIsRefusedUnseen(sinks, flags);
  }

  @Test
  void aUrlIsUnseenInAStatementThatCannotBeRead() throws IOException {
    assertEachIsRefusedUnseen(
        URLS.stream().map(url -> "connector = 'jdbc' url = '" + url + "'").toList(), List.of());
  }

  @Test
  void mistypedJaasTextAndPasswordsAreRefusedUnseen() throws IOException {
    assertEachIsRefusedUnseen(
        """
        kafka.sasl.jaas.config = 'M required password="hunter2"'
        kafka.sasl.jaas.config = 'M required password=hun ter2;'
        kafka.sasl.jaas.config = 'M required "hunter2";'
        kafka.sasl.jaas.config = 'M required password='hunter2';'
        kafka.sasl.jaas.config = "M required password="hunter2";"
        kafka.sasl.jaas.config = 'M required password=hun ter2;', kafka.config.providers = 'env'
        kafka.sasl.jaas.config 'M required password="hun ter2";'
        kafka.sasl.jass.config = 'M required password=''hun ter2'';'
        kafka.sasl.jass.config = "M required password=\\"hun ter2\\";"
        kafka.sasl.jass.config = 'M required password: "hunter2";'
        sasl.jaas.config = 'M required password="hunter2";'
        kafka.sasl.password: 'hunter2'
        kafka.sasl.password => 'hunter2'
        kafka.sasl.password = 'hun'ter2''
        """
            .lines()
            .map(login -> KAFKA + "\n" + login)
            .toList(),
        List.of());
  }

  @Test
  void aValueThatMissedItsFlagIsUnseen() {
    for (List<String> flags :
        List.of(
            List.of("--set", "PASSWORD", "hunter2"),
            List.of("--sett", "PASSWORD=hun'ter2"),
            List.of("postgresql://ann:hunter2@db/shop"))) {
      List<Object> arguments = new ArrayList<>(List.of("validate", folder));
      arguments.addAll(flags);
      assertThat(Invocation.of(arguments.toArray()).exits(2).err())
          .contains("***")
          .doesNotContain("ter2");
    }
  }

  /** Gives each sink a file, so that one's stray quote hides nothing of the next. */
  private void assertEachIsRefusedUnseen(List<String> sinks, List<String> flags)
      throws IOException {
    Files.writeString(
        folder.resolve("source.sql"), "CREATE SOURCE s (id INT) WITH (connector = 'datagen')");
    List<String> files = new ArrayList<>();
    for (String options : sinks) {
      String name = "sink" + files.size();
      Path file = folder.resolve(name + ".sql");
      Files.writeString(file, "CREATE SINK " + name + " FROM s WITH (\n" + options + ")");
      files.add(file.toString());
    }
    List<Object> arguments = new ArrayList<>(List.of("validate", folder, "--debug", "--json"));
    arguments.addAll(flags);
    Invocation validate = Invocation.of(arguments.toArray()).exits(1);
    assertThat(validate.json().findValuesAsText("file")).containsAll(files);
    arguments.set(0, "status");
    Invocation status = Invocation.of(arguments.toArray());
    assertThat((validate.out() + validate.err() + status.out() + status.err()).lines())
        .noneMatch(line -> line.contains("ter2"));
  }
}
