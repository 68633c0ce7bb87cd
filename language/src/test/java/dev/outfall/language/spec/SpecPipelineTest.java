package dev.outfall.language.spec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outfall.api.Place;
import dev.outfall.api.model.Pipeline;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class SpecPipelineTest {
  private static final String SPEC =
      """
      sources:
        s: {connector: file, options: &shared {path: in, format: csv}}
      flows:
        - source: s
          target: {name: out, type: file, options: {<<: *shared, path: 007, header: no}}
      """;

  private static Pipeline parse(String file, String text) {
    return SpecPipeline.parse(Path.of(""), file, text);
  }

  private static List<String> problems(String file, String text) {
    return parse(file, text).problems().stream()
        .map(problem -> problem.place().line() + ": " + problem.message())
        .toList();
  }

  @Test
  void keepsValuesAsTheyAreWrittenHoweverTheFileWasSaved() {
    for (String text :
        List.of(
            SPEC,
            "\uFEFF# 😀\r\n" + SPEC.replace("\n", "\r\n"),
            "---\n" + SPEC.replace("flows", "Flows").replace("target", "TARGET"))) {
      Pipeline pipeline = parse("p.yml", text);

      assertThat(pipeline.problems()).isEmpty();
      assertThat(pipeline.sinks().get(0).options())
          .map(option -> option.name() + "=" + option.value())
          .containsExactly("connector=file", "format=csv", "path=007", "header=no");
      Place place = pipeline.sinks().get(0).name().place();
      assertThat(place.text().substring(place.start(), place.end())).isEqualTo("out");
    }
  }

  @Test
  void refusesACommentThatWouldSwallowTheLinesThatYamlJoinsToIt() {
    String query = "    query: %s\n      SELECT * FROM s -- paid only\n      WHERE paid\n";
    for (String style : List.of("", ">", ">-")) {
      assertThat(problems("p.yaml", SPEC + query.formatted(style)))
          .singleElement()
          .asString()
          .contains("would swallow");
    }
    assertThat(problems("p.yaml", SPEC + query.formatted("&kept |"))).isEmpty();
    assertThat(problems("p.yaml", SPEC + "  - {name: b, source: s, target: out, expectations: []}"))
        .isEmpty();
  }

  @Test
  void saysWhatIsWrongAndWhere() {
    assertThat(problems("p.yaml", "")).containsExactly("1: the spec has no flows");
    assertThat(problems("p.yaml", SPEC + "flows: []"))
        .containsExactly("6: the spec has 'flows' twice");
    assertThat(problems("p.yaml", SPEC + "---\nflows: []"))
        .containsExactly("6: a spec is one YAML document");
    assertThat(problems("p.yaml", SPEC + "\t- x"))
        .singleElement()
        .asString()
        .startsWith("6: this is not YAML");
    assertThat(problems("p.yaml", SPEC.replace("007", "null")))
        .containsExactly("5: 'path' has no value");
    assertThat(problems("p.yaml", SPEC.replace("007", "!secret x")))
        .containsExactly("5: YAML takes a value that starts with ! for a tag");
    assertThat(problems("p.yaml", SPEC.replace("type: file", "type: streaming_tabel")))
        .containsExactly("5: there is no type of target 'streaming_tabel'");
    assertThat(problems("p.yaml", SPEC + "  - {source: s, target: out}"))
        .containsExactly("6: a further flow into 'out' needs a 'name'");
    assertThat(problems("p.yaml", SPEC + "  - {source: s, target: other}"))
        .containsExactly("6: the target 'other' is not declared");
    assertThat(problems("p.yaml", SPEC + "  - {name: b, source: t, query: SELECT 1, target: out}"))
        .containsExactly("6: the source 't' is not declared");
    assertThat(
            problems(
                "p.yaml",
                SPEC
                    + "    expectations: [{name: a, expect: b}]\n"
                    + "  - {name: b, source: s, target: out}"))
        .containsExactly("6: expectations check every row of 'out', which has several flows");
    assertThat(problems("p.json", "{\n\"flows\": [\n{\"password\": hunter2}]}"))
        .containsExactly("3: this is not JSON: Unrecognized word");
    for (String file : List.of("p.json", "p.yaml")) {
      assertThat(problems(file, "[".repeat(100_000)))
          .containsExactly("1: values are nested more than 100 deep");
    }
  }

  @Property(tries = 500, seed = "1")
  void aDamagedSpecGivesAModelOrProblemsWithPlaces(
      @ForAll @IntRange(max = 150) int at,
      @ForAll @IntRange(max = 12) int cut,
      @ForAll @IntRange(max = 13) int sign) {
    String text =
        SPEC.substring(0, at)
            + "{}[]:,-&*|\"\n\0 ".charAt(sign)
            + SPEC.substring(Math.min(SPEC.length(), at + cut));

    for (String file : List.of("p.yaml", "p.json")) {
      Pipeline pipeline = parse(file, text);
      assertThat(pipeline.problems().size() + pipeline.flows().size()).isPositive();
      assertThat(pipeline.problems())
          .allMatch(
              problem -> problem.place().end() <= text.length() && problem.place().line() >= 1);
    }
  }
}
