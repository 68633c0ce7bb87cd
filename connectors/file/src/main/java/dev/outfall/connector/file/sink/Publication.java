package dev.outfall.connector.file.sink;

import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** How a batch's files come into view: beside the earlier ones, or in their place. */
sealed interface Publication permits Publication.Appending, SingleFile, Versions {
  /** Makes sure that a flow may commit here, and tidies up after its finished commits. */
  void prepare(FlowFolder flow) throws IOException;

  /** Stages whatever else the commit needs, and returns its moves in their order. */
  List<Commit.Move> arrange(Attempt attempt, List<StagedFile> files) throws IOException;

  /** Removes what the commit that was just finished has made obsolete. */
  default void tidy() throws IOException {}

  /** Returns the folder that holds the current rows, if there is one. */
  Optional<Location> current() throws IOException;

  record Appending(Location root) implements Publication {
    @Override
    public void prepare(FlowFolder flow) {}

    @Override
    public List<Commit.Move> arrange(Attempt attempt, List<StagedFile> files) {
      return files.stream().map(file -> new Commit.Move(file.name(), file.path())).toList();
    }

    @Override
    public Optional<Location> current() {
      return Optional.of(root);
    }
  }
}
