package dev.outfall.connector.file.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Overwrites by adding a version, and then naming it in {@code _latest}. Both are staged and
 * renamed, which can happen only once, so a stalled writer never brings back an older one.
 *
 * @param kept how many versions stay, the latest included
 */
record Versions(Layout layout, long kept) implements Publication {
  static final String LATEST = "_latest";

  @Override
  public void prepare(FlowFolder flow) throws IOException {
    new Ownership(layout.root())
        .claim(
            flow,
            (name, latest) ->
                name.equals(LATEST)
                    || VersionFolder.named(layout.root(), name)
                        .filter(version -> version.number() <= latest.number())
                        .isPresent());
    tidy();
  }

  @Override
  public List<Commit.Move> arrange(Attempt attempt, List<StagedFile> files) throws IOException {
    boolean needsEmptyFile = files.isEmpty() && layout.partitioning().names().isEmpty();
    String staged = attempt.newName();
    Location folder = attempt.folder().resolve(staged);
    List<VersionManifest.Part> parts = new ArrayList<>();
    for (StagedFile file :
        needsEmptyFile ? List.of(new FileStager(layout, attempt).stageEmpty()) : files) {
      Location target = folder.resolve(file.path());
      attempt.folder().resolve(file.name()).moveTo(target);
      long bytes = target.stat().orElseThrow(() -> new NoSuchFileException(target.label())).size();
      parts.add(new VersionManifest.Part(file.path(), file.rows(), bytes));
    }
    VersionManifest.of(attempt.record(), layout, parts).write(folder);

    String version = new VersionFolder(layout.root(), attempt.record()).name();
    String pointer = attempt.newName();
    try (OutputStream out = attempt.folder().resolve(pointer).create()) {
      out.write(version.getBytes(UTF_8));
    }
    return List.of(new Commit.Move(staged, version), new Commit.Move(pointer, LATEST));
  }

  @Override
  public void tidy() throws IOException {
    long latest = latest().map(VersionFolder::number).orElse(0L);
    List<VersionFolder> obsolete =
        VersionFolder.all(layout.root()).stream()
            .filter(version -> version.number() <= latest)
            .skip(kept)
            .toList();
    for (VersionFolder version : obsolete) {
      Optional<Location> foreign = version.foreignFile();
      if (foreign.isPresent()) {
        throw Ownership.foreign(foreign.get());
      }
      version.drop();
    }
    VersionFolder.deleteDropped(layout.root());
  }

  @Override
  public Optional<Location> current() throws IOException {
    return latest().map(VersionFolder::location);
  }

  private Optional<VersionFolder> latest() throws IOException {
    Location pointer = layout.root().resolve(LATEST);
    try {
      return Optional.of(
          VersionFolder.named(layout.root(), new String(pointer.readAll(), UTF_8).strip())
              .orElseThrow(
                  () ->
                      new RefusedException(
                          pointer.label() + " names no version",
                          "write the name of the newest v=N folder into it")));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }
}
