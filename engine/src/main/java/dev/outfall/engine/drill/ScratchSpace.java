package dev.outfall.engine.drill;

import dev.outfall.api.RefusedException;
import dev.outfall.api.model.Pipeline;
import dev.outfall.api.model.SinkDefinition;
import dev.outfall.api.sink.ReadBack;
import dev.outfall.api.sink.Redirection;
import dev.outfall.api.sink.Redirection.Remains;
import dev.outfall.api.sink.Scratch;
import dev.outfall.api.sink.Sink;
import dev.outfall.engine.fault.Failure;
import dev.outfall.engine.plan.PlannedSink;
import dev.outfall.engine.plan.SinkFactory;
import dev.outfall.engine.storage.LocalLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** All that one drill makes: a folder, and whatever its redirected sinks leave on servers. */
final class ScratchSpace {
  private final Path folder;
  private final Pipeline pipeline;
  private final List<Remains> remains = new CopyOnWriteArrayList<>();

  /** Makes the folder, whose name starts the names of everything else. */
  ScratchSpace(Path folder, Pipeline pipeline) throws IOException {
    this.folder = folder.toAbsolutePath().normalize();
    this.pipeline = pipeline;
    // It holds the user's rows, in a place that other users may share.
    Files.createDirectory(
        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    remains.add(new Remains("folder " + this.folder, LocalLocation.of(folder)::delete));
  }

  /** Says why a sink must stay out of the drill, if it must. */
  Optional<String> whySkipped(PlannedSink planned) throws Exception {
    SinkFactory factory = planned.factory();
    if (factory.trigger().realTime()) {
      return Optional.of("it runs in real time, which never ends and seals nothing");
    }
    try (Sink sink = factory.create(planned.columns())) {
      if (!(sink instanceof ReadBack)) {
        return Optional.of("the " + factory.connector() + " connector cannot read its rows back");
      }
    }
    try {
      return factory.redirect(planned.columns(), scratch("trial", 0)).isPresent()
          ? Optional.empty()
          : Optional.of("the " + factory.connector() + " connector has no scratch target");
    } catch (RefusedException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  /** Gives each of these sinks a new target, which is noted for removal before it can exist. */
  Staging stage(String role, List<PlannedSink> sinks) {
    Map<String, Staging.Detour> detours = new HashMap<>();
    for (PlannedSink sink : sinks) {
      String key = sink.factory().key();
      Redirection redirection =
          sink.factory().redirect(sink.columns(), scratch(role, detours.size() + 1)).orElseThrow();
      remains.addAll(redirection.remains());
      SinkDefinition written =
          pipeline.sinks().stream()
              .filter(declared -> declared.name().key().equals(key))
              .findFirst()
              .orElseThrow();
      detours.put(key, Staging.Detour.of(written.options(), redirection.options()));
    }
    return new Staging(
        name(role),
        folder.resolve(role).resolve("storage"),
        detours,
        Staging.fingerprint(pipeline));
  }

  /** Returns a folder for the temporary files that a killed process cannot remove. */
  Path temporary() throws IOException {
    return Files.createDirectories(folder.resolve("tmp"));
  }

  /** Names what is not yet removed. It may be called from any thread. */
  List<String> inventory() {
    return remains.stream().map(Remains::description).toList();
  }

  /** Removes all that it can, and names the rest with the reason. */
  List<String> remove() {
    List<String> left = new ArrayList<>();
    for (Remains next : List.copyOf(remains)) {
      try {
        next.removal().run();
        remains.remove(next);
      } catch (Exception e) {
        left.add(next.description() + ": " + Failure.of(e).message());
      }
    }
    return left;
  }

  private Scratch scratch(String role, int number) {
    return new Scratch(
        name(role), name(role) + "_" + number, folder.resolve(role).resolve("sink" + number));
  }

  private String name(String role) {
    return folder.getFileName() + "_" + role;
  }
}
