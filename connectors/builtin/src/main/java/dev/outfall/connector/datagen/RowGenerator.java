package dev.outfall.connector.datagen;

import dev.outfall.api.row.RowBuilder;
import java.io.Serializable;
import java.util.List;

/** Makes a row's columns or a struct's fields. */
record RowGenerator(List<Generator> fields) implements Serializable {
  void fill(RowBuilder row, long number) {
    for (int i = 0; i < fields.size(); i++) {
      fields.get(i).set(row, i, number);
    }
  }
}
