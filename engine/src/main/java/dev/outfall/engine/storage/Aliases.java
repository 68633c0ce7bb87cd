package dev.outfall.engine.storage;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The renames of a pipeline's sources, tables and sinks, oldest first. The storage and the
 * destinations go on knowing each by its first name, so a rename moves nothing. It swaps two names,
 * which leaves the former one free for something new.
 */
public record Aliases(List<Rename> renames) implements Serializable {
  public static final Aliases NONE = new Aliases(List.of());

  /** The names are in lower case. */
  public record Rename(String from, String to) implements Serializable {
    /** Swaps its names, also in those of hidden tables. */
    String swap(String name) {
      String owner = Hidden.owner(name);
      return (owner.equals(from) ? to : owner.equals(to) ? from : owner)
          + name.substring(owner.length());
    }
  }

  public static <T> Map<String, T> renameKeys(Map<String, T> named, UnaryOperator<String> name) {
    return named.entrySet().stream()
        .collect(Collectors.toMap(entry -> name.apply(entry.getKey()), Map.Entry::getValue));
  }

  /** Tells whether a rename is the last thing that happened to its new name. */
  public boolean endsWith(Rename rename) {
    return renames.stream()
        .filter(earlier -> earlier.from().equals(rename.to()) || earlier.to().equals(rename.to()))
        .reduce((earlier, later) -> later)
        .equals(Optional.of(rename));
  }

  public Aliases with(Rename rename) {
    return new Aliases(Stream.concat(renames.stream(), Stream.of(rename)).toList());
  }

  public String stored(String declared) {
    String name = declared;
    for (int i = renames.size() - 1; i >= 0; i--) {
      name = renames.get(i).swap(name);
    }
    return name;
  }

  public String declared(String stored) {
    String name = stored;
    for (Rename rename : renames) {
      name = rename.swap(name);
    }
    return name;
  }

  /** Translates a flow's name either way. One that is named after its target is renamed with it. */
  String ofFlow(String declaredTarget, String flow) {
    String owner = Hidden.owner(declaredTarget);
    return new Rename(owner, stored(owner)).swap(flow);
  }
}
