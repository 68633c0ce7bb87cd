package dev.outfall.api.build;

import dev.outfall.api.model.FlowDefinition;
import dev.outfall.api.model.Query;
import dev.outfall.api.model.Text;
import java.util.List;
import java.util.Optional;

/** Declares an AUTO CDC flow, which needs {@link #keys} and {@link #sequenceBy}. */
public final class AutoCdcBuilder {
  private final Text name;
  private final Text target;
  private final Query changes;
  private List<Text> keys = List.of();
  private Optional<Text> sequence = Optional.empty();
  private boolean ignoresNulls;
  private Optional<Text> deleteWhen = Optional.empty();
  private FlowDefinition.ColumnChoice columns = FlowDefinition.ColumnChoice.ALL;
  private Optional<FlowDefinition.ColumnChoice> history = Optional.empty();

  AutoCdcBuilder(String name, String target, Query changes) {
    this.name = CallSite.text(name);
    this.target = CallSite.text(target);
    this.changes = changes;
  }

  public AutoCdcBuilder keys(String... names) {
    keys = CallSite.texts(names);
    return this;
  }

  /** Takes an expression, or several with commas between, that orders a key's changes. */
  public AutoCdcBuilder sequenceBy(String expressions) {
    sequence = Optional.of(CallSite.text(expressions));
    return this;
  }

  public AutoCdcBuilder ignoreNullUpdates() {
    ignoresNulls = true;
    return this;
  }

  public AutoCdcBuilder applyAsDeleteWhen(String condition) {
    deleteWhen = Optional.of(CallSite.text(condition));
    return this;
  }

  public AutoCdcBuilder columns(String... names) {
    columns = new FlowDefinition.ColumnChoice(CallSite.texts(names), false);
    return this;
  }

  public AutoCdcBuilder columnsExcept(String... names) {
    columns = new FlowDefinition.ColumnChoice(CallSite.texts(names), true);
    return this;
  }

  /** Keeps every version of a row, and not only the latest. */
  public AutoCdcBuilder storedAsScdType2() {
    history = history.or(() -> Optional.of(FlowDefinition.ColumnChoice.ALL));
    return this;
  }

  /** Stores as SCD type 2, with a new version only when one of these columns changes. */
  public AutoCdcBuilder trackHistoryOn(String... names) {
    history = Optional.of(new FlowDefinition.ColumnChoice(CallSite.texts(names), false));
    return this;
  }

  /** Stores as SCD type 2, with a new version only when another column than these changes. */
  public AutoCdcBuilder trackHistoryExcept(String... names) {
    history = Optional.of(new FlowDefinition.ColumnChoice(CallSite.texts(names), true));
    return this;
  }

  Text name() {
    return name;
  }

  Optional<FlowDefinition> definition() {
    return sequence
        .filter(unused -> !keys.isEmpty())
        .map(
            order ->
                new FlowDefinition(
                    name,
                    target,
                    changes,
                    new FlowDefinition.AutoCdc(
                        keys, ignoresNulls, deleteWhen, order, columns, history)));
  }
}
