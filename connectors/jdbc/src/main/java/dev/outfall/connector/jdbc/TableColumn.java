package dev.outfall.connector.jdbc;

/**
 * A column that a table has.
 *
 * @param declaredType the type as the table's definition spells it
 * @param required whether a row that leaves the column out is refused
 * @param generated whether the database computes it, and takes no value for it
 * @param <T> what a dialect knows about a type
 */
record TableColumn<T>(
    String name, T type, String declaredType, boolean required, boolean generated) {}
