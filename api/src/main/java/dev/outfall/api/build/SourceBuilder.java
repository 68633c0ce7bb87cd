package dev.outfall.api.build;

import dev.outfall.api.model.ColumnDefinition;
import dev.outfall.api.model.SourceDefinition;
import dev.outfall.api.model.WatermarkDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/** Declares a source. With no columns, its connector supplies or infers them. */
public final class SourceBuilder extends DeclarationBuilder<SourceBuilder> {
  private final List<ColumnDefinition> columns = new ArrayList<>();
  private Optional<WatermarkDefinition> watermark = Optional.empty();

  SourceBuilder(String name) {
    super(name);
  }

  @Override
  SourceBuilder self() {
    return this;
  }

  /** Adds columns as SQL declares them, such as {@code id BIGINT NOT NULL, shop STRING}. */
  public SourceBuilder columns(String declarations) {
    return columns(StructType.fromDDL(declarations));
  }

  public SourceBuilder columns(StructType declared) {
    columns.addAll(CallSite.columns(declared));
    return this;
  }

  /** Names the event time, and how long rows may be delayed, such as {@code 10 SECONDS}. */
  public SourceBuilder watermark(String column, String delay) {
    watermark =
        Optional.of(
            new WatermarkDefinition(CallSite.text(column), CallSite.text("INTERVAL " + delay)));
    return this;
  }

  SourceDefinition definition() {
    return new SourceDefinition(name, List.copyOf(columns), watermark, List.copyOf(options));
  }
}
