package dev.outfall.api;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds the name that a user probably meant. */
public final class Spelling {
  private Spelling() {}

  /** Returns the candidate nearest to a word, if one is near enough to be a slip of the hand. */
  public static Optional<String> nearest(String word, Collection<String> candidates) {
    LevenshteinDistance distance =
        new LevenshteinDistance(word.length() < 4 ? 1 : Math.max(2, word.length() / 4));
    Function<String, Integer> edits = candidate -> distance.apply(plain(word), plain(candidate));
    return candidates.stream()
        .filter(candidate -> edits.apply(candidate) >= 0)
        .min(Comparator.comparing(edits));
  }

  /** Returns a hint that names the nearest candidate, or else all of them. */
  public static String hint(String word, Collection<String> candidates) {
    return nearest(word, candidates)
        .map(name -> "did you mean '" + name + "'?")
        .orElseGet(() -> "choose from: " + String.join(", ", candidates));
  }

  private static String plain(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[-_. ]", "");
  }
}
