package dev.outfall.api.sink;

import java.nio.file.Path;

/**
 * What a redirected sink may use. Nothing else has these names, which are short, start with a
 * letter and hold only {@code [a-z0-9_]}.
 *
 * @param pipeline the name under which it will run
 * @param name for the sink's own schema, topic or the like
 * @param folder the sink's own absolute path, which does not exist yet; the engine removes it
 */
public record Scratch(String pipeline, String name, Path folder) {}
