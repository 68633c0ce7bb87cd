package dev.outfall.engine;

import dev.outfall.api.run.EarlierRows;
import java.util.List;
import java.util.Optional;

/**
 * A request to start some sources, tables and sinks again, with all that reads them.
 *
 * @param names none for everything
 * @param earlierRows what becomes of the rows that appending sinks have delivered
 */
public record FullRefresh(List<String> names, Optional<EarlierRows> earlierRows) {}
