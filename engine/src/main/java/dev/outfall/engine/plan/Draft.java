package dev.outfall.engine.plan;

import dev.outfall.api.model.Text;
import dev.outfall.engine.storage.FlowFolder;
import java.io.IOException;
import java.util.Optional;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.types.StructType;

/**
 * A flow that waits to learn its target's columns.
 *
 * @param columns those that it gives
 */
record Draft(Text name, String subject, StructType columns, Finisher finisher) {
  interface Finisher {
    /**
     * Plans the flow; gives nothing if a problem was reported elsewhere.
     *
     * @throws RefusedException if it cannot feed its target
     */
    Optional<Feeding> finish(StructType targetColumns, FlowFolder folder)
        throws IOException, AnalysisException;
  }
}
