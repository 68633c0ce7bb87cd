package dev.outfall.engine.table;

import dev.outfall.api.source.Feed;
import dev.outfall.api.source.FeedContext;
import dev.outfall.api.source.Source;
import dev.outfall.api.table.StoredTable;
import dev.outfall.engine.storage.FlowFolder;
import java.io.IOException;
import java.util.OptionalLong;
import org.apache.spark.sql.types.StructType;

/** A streaming table's new rows, as one flow reads them. */
public record TableSource(PipelineTable table, FlowFolder reader) implements Source {
  @Override
  public String identity() {
    return "table";
  }

  @Override
  public StructType inferColumns() {
    return table.columns();
  }

  @Override
  public Feed open(FeedContext context) throws IOException {
    StoredTable.Version skipped =
        reader.start().map(start -> start.get(table.name())).orElse(PipelineTable.MISSING);
    return table
        .stored()
        .appends(
            context,
            skipped.equals(PipelineTable.MISSING)
                ? OptionalLong.empty()
                : OptionalLong.of(skipped.number()));
  }
}
