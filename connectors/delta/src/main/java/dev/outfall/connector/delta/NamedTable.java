package dev.outfall.connector.delta;

import dev.outfall.api.RefusedException;
import dev.outfall.api.connector.Context;
import dev.outfall.api.connector.Location;
import dev.outfall.api.option.Option;
import dev.outfall.api.option.ValueType;
import dev.outfall.connector.delta.spark.CatalogEntry;
import java.util.Locale;
import java.util.Optional;

/**
 * A table that is found by its name in a catalog. Only its folder comes from there: Outfall reads
 * and writes its log itself.
 */
record NamedTable(Context context, String name, CatalogEntry entry) {
  static final Option<String> OPTION =
      Option.of(
              "table",
              ValueType.ANY_TEXT,
              "The table's name in one of Spark's catalogs, such as `main.sales.orders`.")
          .alias("table.name");

  static Optional<NamedTable> of(Context context, Option<String> path) {
    Optional<String> name = context.options().find(OPTION).filter(text -> !text.isEmpty());
    if (name.isEmpty() && !context.options().isGiven(path)) {
      throw new RefusedException("it needs the option 'path' or 'table'", null);
    }
    return name.map(text -> new NamedTable(context, text, new CatalogEntry(context.spark(), text)));
  }

  String label() {
    return "table " + name.toLowerCase(Locale.ROOT);
  }

  Optional<Location> find() {
    return entry.location().map(context::locate);
  }
}
