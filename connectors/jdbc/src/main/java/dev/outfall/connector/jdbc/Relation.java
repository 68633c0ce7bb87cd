package dev.outfall.connector.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.sql.SQLException;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.lang3.StringUtils;

/** What a source reads. Its {@code toString} names it, with no secret. */
sealed interface Relation extends Serializable {
  /**
   * Returns the statement that selects its rows.
   *
   * @param sqlName finds a table's quoted name, or nothing if there is no such table
   */
  Optional<String> select(Session.Step<TableName, Optional<String>> sqlName) throws SQLException;

  /** A table or a view. */
  record Table(TableName name) implements Relation {
    @Override
    public Optional<String> select(Session.Step<TableName, Optional<String>> sqlName)
        throws SQLException {
      return sqlName.apply(name).map(found -> "SELECT * FROM " + found);
    }

    @Override
    public String toString() {
      return "table " + name;
    }
  }

  /** The user's own statement. */
  record Query(String sql) implements Relation {
    static Query of(String written) {
      return new Query(StringUtils.stripEnd(written.strip(), "; \t\r\n"));
    }

    @Override
    public Optional<String> select(Session.Step<TableName, Optional<String>> sqlName) {
      return Optional.of(sql);
    }

    /** A variable can put a secret into the text, so only its digest is shown. */
    @Override
    public String toString() {
      return "query " + UUID.nameUUIDFromBytes(sql.getBytes(UTF_8)).toString().substring(0, 8);
    }
  }
}
