package dev.outfall.connector.jdbc;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;

/** A source's query, in a read-only transaction during which its columns stay as they are. */
interface OpenQuery extends AutoCloseable {
  Session session();

  /** Returns the statement that gives the rows. */
  String select();

  /** Returns the names of its columns, which may repeat. */
  List<String> names();

  /** Returns the type that a source infers for the column at this position. */
  DataType naturalType(int position) throws SQLException;

  /** Returns SQL over {@link #alias} that gives a column as {@link ColumnReader} takes it. */
  String expression(int position, DataType wanted);

  /** Names a column by its position, since its own name may not be unique. */
  static String alias(int position) {
    return "c" + position;
  }

  /** Returns a statement with no rows that fails unless the given one is a single query. */
  static String probe(String select) {
    // The line break ends a comment at the end of the query.
    return "SELECT * FROM (" + select + "\n) AS probed LIMIT 0";
  }

  /** Returns a statement that selects expressions from the query's rows. */
  default String selecting(String expressions) {
    String aliases =
        IntStream.range(0, names().size()).mapToObj(OpenQuery::alias).collect(joining(", "));
    return "WITH _outfall_query (%s) AS (%s\n) SELECT %s FROM _outfall_query"
        .formatted(aliases, select(), expressions);
  }

  @Override
  default void close() throws SQLException {
    session().close();
  }
}
