package dev.outfall.formats.encode;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class TextTableTest {
  private final TextTable table =
      new TextTable(List.of("rows", "city"))
          .alignRight(0)
          .add(List.of("7", "東京都"))
          .add(List.of("12345", "Köln"));

  @Test
  void plainColumnsLineUp() {
    assertThat(table.plain()).isEqualTo(" rows  city\n    7  東京都\n12345  Köln\n");
  }

  @Test
  void aFrameAllowsForWideCharacters() {
    assertThat(table.framed())
        .isEqualTo(
            """
            +-------+--------+
            |  rows | city   |
            +-------+--------+
            |     7 | 東京都 |
            | 12345 | Köln   |
            +-------+--------+
            """);
  }

  @Test
  void noCellCanDriveTheTerminal() {
    String hostile = "\033[2J\n\233$1" + Character.toString(0x202E);

    assertThat(new TextTable(List.of("\t")).add(List.of(hostile)).plain())
        .isEqualTo("\\t\n\\u001b[2J\\n\\u009b$1\\u202e\n");
  }
}
