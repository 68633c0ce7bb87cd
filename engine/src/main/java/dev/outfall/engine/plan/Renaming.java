package dev.outfall.engine.plan;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.RefusedException;
import dev.outfall.api.Spelling;
import dev.outfall.engine.outbox.Outbox;
import dev.outfall.engine.storage.Aliases;
import dev.outfall.engine.storage.Hidden;
import dev.outfall.engine.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The storage as it is under a pipeline's {@code renamed_from} options. It needs no Spark.
 *
 * @param problems with the options that were left out
 */
public record Renaming(Storage storage, List<Diagnostic> problems) {
  public static Renaming of(Declarations declarations, Storage stored) throws IOException {
    List<Declared<?>> all = new ArrayList<>(declarations.sources().values());
    declarations.tables().values().forEach(table -> all.add(table.declared()));
    all.addAll(declarations.sinks().values());
    Set<String> taken =
        all.stream()
            .map(declared -> declared.name().key())
            .collect(Collectors.toCollection(HashSet::new));
    List<Diagnostic> problems = new ArrayList<>();
    Storage storage = stored;
    for (Declared<?> declared : all) {
      Optional<Aliases.Rename> rename =
          declared
              .options()
              .find(CommonOptions.RENAMED_FROM)
              .map(
                  former ->
                      new Aliases.Rename(former.toLowerCase(Locale.ROOT), declared.name().key()))
              .filter(
                  wanted ->
                      !wanted.from().equals(wanted.to()) && !stored.aliases().endsWith(wanted));
      try {
        if (rename.isPresent()) {
          check(rename.get(), taken, namesThatHaveRun(stored));
          storage = storage.after(rename.get());
          taken.add(rename.get().from());
        }
      } catch (RefusedException e) {
        problems.add(
            new Diagnostic(
                declared.checked().place(CommonOptions.RENAMED_FROM),
                declared.subject() + ": " + e.getMessage(),
                e.hint().orElse(null)));
      }
    }
    return new Renaming(storage, problems);
  }

  /** An empty storage takes any rename, so that it finds the receipts that a lost one has left. */
  private static void check(Aliases.Rename rename, Set<String> taken, Set<String> known) {
    String former = "'" + rename.from() + "'";
    if (taken.contains(rename.from())) {
      throw new RefusedException(
          "it cannot have been " + former + ", which the pipeline also uses for something else",
          "run once with only the rename; the name is free after that");
    } else if (known.contains(rename.to())) {
      throw new RefusedException(
          "it has already run under its own name, and cannot take the place of " + former,
          "remove renamed_from, or choose a name that has never run");
    } else if (rename.from().contains(Hidden.SEPARATOR)
        || !Names.fits(rename.from())
        || (!known.isEmpty() && !known.contains(rename.from()))) {
      throw new RefusedException(
          "nothing named " + former + " has run on this storage",
          known.isEmpty() ? null : Spelling.hint(rename.from(), known));
    }
  }

  private static Set<String> namesThatHaveRun(Storage storage) throws IOException {
    Set<String> names = new TreeSet<>();
    for (Outbox outbox : Outbox.open(storage.flows())) {
      if (outbox.lastBatch() >= 0 || outbox.folder().wasRefreshed()) {
        names.add(Hidden.owner(outbox.folder().sink()));
        outbox
            .last()
            .ifPresent(
                last -> last.inputs().forEach(input -> names.add(Hidden.owner(input.source()))));
      }
    }
    return names;
  }
}
