package dev.outfall.language;

import dev.outfall.api.model.Pipeline;
import java.nio.file.Path;

/** The SQL front end. */
public final class SqlPipeline {
  private SqlPipeline() {}

  /** Reads SQL that is already in memory. */
  public static Pipeline parse(Path folder, String fileName, String sql) {
    ModelBuilder model = new ModelBuilder();
    model.add(fileName, sql);
    return model.build(folder.toAbsolutePath().normalize());
  }
}
