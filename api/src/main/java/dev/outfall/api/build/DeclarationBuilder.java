package dev.outfall.api.build;

import dev.outfall.api.model.Setting;
import dev.outfall.api.model.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What sources, tables and sinks share.
 *
 * @param <B> the builder itself
 */
public abstract sealed class DeclarationBuilder<B extends DeclarationBuilder<B>>
    permits SourceBuilder, TargetBuilder {
  final Text name;
  final List<Setting> options = new ArrayList<>();

  DeclarationBuilder(String name) {
    this.name = CallSite.text(name);
  }

  abstract B self();

  /**
   * Adds an option as in a {@code WITH} clause, with its {@code ${...}} variables. The value is a
   * {@link Duration}, or is used as text.
   */
  public final B option(String option, Object value) {
    options.add(CallSite.setting(option, value));
    return self();
  }

  public final B options(Map<String, ?> values) {
    values.forEach(this::option);
    return self();
  }
}
