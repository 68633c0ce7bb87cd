package dev.outfall.language;

import static java.util.Objects.requireNonNull;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.Place;
import dev.outfall.api.Spelling;
import dev.outfall.api.model.Text;
import dev.outfall.language.grammar.StatementsLexer;
import dev.outfall.language.grammar.StatementsParser;
import dev.outfall.language.grammar.StatementsParser.StatementContext;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.IntervalSet;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.jspecify.annotations.Nullable;

/** Parses one statement, or says in users' words what is wrong with it. */
final class StatementParser {
  static final String WATERMARK_SHAPE =
      "write WATERMARK FOR column AS column - INTERVAL 10 SECONDS";

  static final String EXPECTATION_SHAPE =
      "write CONSTRAINT name EXPECT (condition) [ON VIOLATION DROP ROW | FAIL UPDATE]";

  private static final int DEEPEST_NESTING = 100;
  private static final String STATEMENTS =
      "statements are SET, and CREATE SOURCE, STREAMING TABLE, MATERIALIZED VIEW, VIEW, SINK or"
          + " FLOW";
  private static final String AUTO_CDC_SHAPE =
      "write CREATE FLOW name AS AUTO CDC INTO target FROM stream KEYS (columns) [IGNORE NULL"
          + " UPDATES] [APPLY AS DELETE WHEN condition] SEQUENCE BY expression [COLUMNS ...]"
          + " [STORED AS SCD TYPE 1 | 2]";
  private static final Map<Integer, String> SHAPES =
      Map.of(
          StatementsLexer.SOURCE,
          "CREATE SOURCE name (column type, ...) WITH (option = 'value', ...)",
          StatementsLexer.VIEW,
          "CREATE VIEW name AS query",
          StatementsLexer.STREAMING,
          "CREATE STREAMING TABLE name [(columns and expectations)] [clauses] [AS query]",
          StatementsLexer.MATERIALIZED,
          "CREATE MATERIALIZED VIEW name [(columns and expectations)] [clauses] AS query",
          StatementsLexer.SINK,
          "CREATE SINK name [FROM relation | AS query] WITH (option = 'value', ...)",
          StatementsLexer.FLOW,
          "CREATE FLOW name AS INSERT [ONCE] INTO target BY NAME query");

  /** What users bring from other tools, and would otherwise get a puzzling syntax error for. */
  private static final Map<String, String> UNSUPPORTED =
      new TreeMap<>(
          Map.of(
              "APPLY AS TRUNCATE", "remove the clause, and answer a truncate with a full refresh",
              "APPLY CHANGES INTO", AUTO_CDC_SHAPE,
              "CLUSTER BY AUTO", "name the columns in brackets",
              "PRIVATE STREAMING", "remove PRIVATE: no table is published to a catalog",
              "PRIVATE MATERIALIZED", "remove PRIVATE: no view is published to a catalog",
              "SOURCE IF NOT EXISTS", "remove IF NOT EXISTS",
              "SINK IF NOT EXISTS", "remove IF NOT EXISTS"));

  private final SqlFile file;
  private final List<Token> tokens;

  StatementParser(SqlFile file, List<Token> tokens) {
    this.file = file;
    this.tokens = tokens;
  }

  Optional<StatementContext> parse(Consumer<Diagnostic> problems) {
    Optional<Diagnostic> problem = unbalanced().or(this::unsupported);
    if (problem.isPresent()) {
      problems.accept(problem.get());
      return Optional.empty();
    }
    StatementsParser parser =
        new StatementsParser(new CommonTokenStream(new ListTokenSource(tokens)));
    parser.removeErrorListeners();
    parser.setErrorHandler(new BailErrorStrategy());
    try {
      return Optional.of(parser.statement());
    } catch (ParseCancellationException e) {
      problems.accept(describe((RecognitionException) requireNonNull(e.getCause())));
      return Optional.empty();
    }
  }

  /** Returns the name that a statement which could not be parsed was going to declare. */
  Optional<Text> declaredName() {
    return IntStream.range(1, Math.min(5, tokens.size() - 1))
        .filter(i -> SqlFile.word(tokens.get(i)).matches("SOURCE|VIEW|TABLE|SINK|FLOW"))
        .map(
            i ->
                i + 4 < tokens.size() && tokens.get(i + 3).getType() == StatementsLexer.EXISTS
                    ? i + 3
                    : i)
        .mapToObj(i -> file.unquoted(tokens.get(i + 1)))
        .findFirst();
  }

  private Optional<Diagnostic> unbalanced() {
    Deque<Token> open = new ArrayDeque<>();
    // Only among a statement's columns do < and > pair up, as the brackets of a type.
    boolean beforeQuery = tokens.get(0).getType() == StatementsLexer.CREATE;
    int openTypes = 0;
    for (Token token : tokens) {
      beforeQuery &= !open.isEmpty() || token.getType() != StatementsLexer.AS;
      if (beforeQuery && open.size() == 1) {
        openTypes +=
            token.getType() == StatementsLexer.LT
                ? 1
                : token.getType() == StatementsLexer.GT ? -1 : 0;
      }
      if (open.size() + Math.max(0, openTypes) > DEEPEST_NESTING) {
        return problem(token, "brackets are nested more than " + DEEPEST_NESTING + " deep", null);
      }
      if (token.getType() == StatementsLexer.UNCLOSED) {
        return problem(
            token,
            "this " + token.getText() + " is never closed",
            "inside a string, write a quote as '' and a backslash as \\\\");
      } else if (token.getType() == StatementsLexer.LPAREN) {
        open.push(token);

      } else if (token.getType() == StatementsLexer.RPAREN && open.poll() == null) {
        return problem(token, "this ) closes nothing", null);
      }
    }
    return open.isEmpty()
        ? Optional.empty()
        : problem(open.getFirst(), "this ( is never closed", null);
  }

  private Optional<Diagnostic> unsupported() {
    List<String> words = tokens.stream().map(SqlFile::word).toList();
    for (String phrase : UNSUPPORTED.keySet()) {
      List<String> parts = List.of(phrase.split(" ", -1));
      int at = Collections.indexOfSubList(words, parts);
      if (at >= 0) {
        return Optional.of(
            new Diagnostic(
                file.place(tokens.get(at), tokens.get(at + parts.size() - 1)),
                phrase + " is not supported",
                UNSUPPORTED.get(phrase)));
      }
    }
    return Optional.empty();
  }

  private Diagnostic describe(RecognitionException error) {
    Token found = error.getOffendingToken();
    boolean atEnd = found.getType() == Token.EOF;
    Place place = file.place(atEnd ? tokens.get(tokens.size() - 1) : found);
    // A string is never quoted back: it may be a password.
    String what =
        atEnd
            ? "the statement ends too soon"
            : found.getType() == StatementsLexer.STRING
                ? "a quoted string cannot stand here"
                : "the statement cannot go on like this";
    if (!atEnd && tokens.indexOf(found) < 2) {
      List<String> keywords =
          tokens.indexOf(found) == 0
              ? List.of("CREATE", "SET")
              : List.of("SOURCE", "STREAMING", "MATERIALIZED", "VIEW", "SINK", "FLOW");
      return new Diagnostic(
          place,
          "unknown statement",
          Spelling.nearest(found.getText(), keywords)
              .map(word -> "did you mean " + word + "?")
              .orElse(STATEMENTS));
    }
    // Where several ways were open, ANTLR lists what could start them, not what could come next.
    boolean knowsNext =
        !(error instanceof org.antlr.v4.runtime.NoViableAltException choice)
            || choice.getStartToken().equals(found);
    String expected = knowsNext ? expected(error.getExpectedTokens()) : "";
    return new Diagnostic(place, what + expected, hint(found));
  }

  private static String expected(IntervalSet types) {
    if (types.contains(StatementsLexer.WORD)) {
      return types.contains(StatementsLexer.OTHER)
          ? ""
          : types.contains(StatementsLexer.STRING)
              ? ": expected a word or a quoted string"
              : ": expected a name";
    }
    return types.toList().stream()
        .map(type -> type == Token.EOF ? "';'" : StatementsLexer.VOCABULARY.getDisplayName(type))
        .collect(Collectors.joining(" or ", ": expected ", ""));
  }

  private String hint(Token found) {
    if (found.getText().startsWith("\"")) {
      return "put a name in `backticks`; double quotes make a string";
    }
    List<Integer> before =
        tokens.stream().takeWhile(token -> !token.equals(found)).map(Token::getType).toList();
    if (before.lastIndexOf(StatementsLexer.FOR) > before.lastIndexOf(StatementsLexer.COMMA)
        && before.contains(StatementsLexer.SOURCE)
        && !before.contains(StatementsLexer.WITH)) {
      return WATERMARK_SHAPE + ", inside the brackets of the columns";
    }
    if (before.contains(StatementsLexer.FLOW) && before.contains(StatementsLexer.AUTO)) {
      return AUTO_CDC_SHAPE;
    }
    if (before.lastIndexOf(StatementsLexer.CONSTRAINT) > before.lastIndexOf(StatementsLexer.COMMA)
        && !before.contains(StatementsLexer.WITH)
        && !before.contains(StatementsLexer.AS)) {
      return EXPECTATION_SHAPE;
    }
    if (found.getType() == StatementsLexer.MINUS) {
      return "put a name with a hyphen in `backticks`";
    }
    if (found.getText().equals("$")) {
      return "a variable goes inside quotes: '${NAME}'";
    }
    return tokens.stream()
        .limit(5)
        .map(token -> SHAPES.get(token.getType()))
        .filter(Objects::nonNull)
        .findFirst()
        .map(shape -> "write " + shape)
        .orElse(
            tokens.get(0).getType() == StatementsLexer.SET ? "write SET key = value" : STATEMENTS);
  }

  private Optional<Diagnostic> problem(Token token, String message, @Nullable String hint) {
    return Optional.of(new Diagnostic(file.place(token), message, hint));
  }
}
