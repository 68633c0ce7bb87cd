package dev.outfall.formats.encode;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Rows of text, laid out in columns for a terminal. No cell can move its cursor or colour it. */
public final class TextTable {
  /** Control characters, and the marks that break a line or turn the direction of text. */
  private static final Pattern CONTROL =
      Pattern.compile("[\\p{Cc}\\x{2028}-\\x{202E}\\x{2066}-\\x{2069}]");

  private static final Pattern ZERO_WIDTH = Pattern.compile("[\\p{Mn}\\p{Me}\\p{Cf}]");

  /** The main East Asian and emoji blocks, which a terminal gives two cells. */
  private static final Pattern DOUBLE_WIDTH =
      Pattern.compile(
          "[\\x{1100}-\\x{115F}\\x{2E80}-\\x{A4CF}\\x{AC00}-\\x{D7A3}\\x{F900}-\\x{FAFF}"
              + "\\x{FF01}-\\x{FF60}\\x{1F300}-\\x{1FAFF}\\x{20000}-\\x{3FFFD}]");

  private final List<List<String>> lines = new ArrayList<>();
  private final BitSet rightAligned = new BitSet();
  private final int[] widths;

  public TextTable(List<String> header) {
    widths = new int[header.size()];
    add(header);
  }

  /** Aligns columns, counted from 0, to the right, as suits numbers. */
  public TextTable alignRight(int... columns) {
    Arrays.stream(columns).forEach(rightAligned::set);
    return this;
  }

  /** Adds a row with one cell for each column. */
  public TextTable add(List<String> cells) {
    if (cells.size() != widths.length) {
      throw new IllegalArgumentException("Cannot add a row of another width: " + cells.size());
    }
    List<String> shown = cells.stream().map(TextTable::escape).toList();
    Arrays.setAll(widths, i -> Math.max(widths[i], width(shown.get(i))));
    lines.add(shown);
    return this;
  }

  /** Returns the columns two spaces apart. Every line ends in a line break. */
  public String plain() {
    return lines.stream()
        .map(cells -> join(cells, "  ").stripTrailing() + "\n")
        .collect(Collectors.joining());
  }

  /** Returns those of some tables that have rows, plain and with an empty line between them. */
  public static String stack(TextTable... tables) {
    return Arrays.stream(tables)
        .filter(table -> table.lines.size() > 1)
        .map(TextTable::plain)
        .collect(Collectors.joining("\n"));
  }

  /** Returns the columns in a frame. Every line ends in a line break. */
  public String framed() {
    String rule =
        Arrays.stream(widths)
            .mapToObj("-"::repeat)
            .collect(Collectors.joining("-+-", "+-", "-+\n"));
    List<String> rows = lines.stream().map(cells -> "| " + join(cells, " | ") + " |\n").toList();
    String body = String.join("", rows.subList(1, rows.size()));
    return rule + rows.get(0) + rule + (body.isEmpty() ? "" : body + rule);
  }

  /** Spells the control characters of a text as Java would, so that it is safe to print. */
  public static String escape(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(
            match ->
                switch (match.group()) {
                  case "\n" -> "\\\\n";
                  case "\r" -> "\\\\r";
                  case "\t" -> "\\\\t";
                  default -> "\\\\u" + HexFormat.of().toHexDigits(match.group().charAt(0));
                });
  }

  private String join(List<String> cells, String separator) {
    return IntStream.range(0, widths.length)
        .mapToObj(
            i -> {
              String padding = " ".repeat(widths[i] - width(cells.get(i)));
              return rightAligned.get(i) ? padding + cells.get(i) : cells.get(i) + padding;
            })
        .collect(Collectors.joining(separator));
  }

  private static int width(String text) {
    String visible = ZERO_WIDTH.matcher(text).replaceAll("");
    return visible.codePointCount(0, visible.length())
        + (int) DOUBLE_WIDTH.matcher(visible).results().count();
  }
}
