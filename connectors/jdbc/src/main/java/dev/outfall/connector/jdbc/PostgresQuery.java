package dev.outfall.connector.jdbc;

import dev.outfall.api.row.Kind;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/** A query in PostgreSQL. Values come as text, which every type has and which rounds nothing. */
record PostgresQuery(Session session, String select, List<ResultColumn> columns)
    implements OpenQuery {
  /**
   * A column of the result.
   *
   * @param sqlType one of {@link Types}
   */
  record ResultColumn(String name, int sqlType, DataType natural) {}

  /** Policies decide which rows a login sees, and the styles must not be left to the server. */
  private static final String SETTINGS =
      """
      SET TRANSACTION READ ONLY;
      SET LOCAL row_security = on;
      SET LOCAL intervalstyle = iso_8601;
      SET LOCAL extra_float_digits = 3
      """;

  /** What Spark's own JDBC source takes for a numeric that declares no digits. */
  private static final DecimalType ANY_NUMERIC = DataTypes.createDecimalType(38, 18);

  /** Returns nothing for a missing table. */
  static Optional<OpenQuery> open(Session session, Relation relation, ZoneId zone)
      throws SQLException {
    session.execute(SETTINGS);
    // As a name, an offset would have the opposite sign.
    session.texts(
        "SELECT set_config('TimeZone', ?, true)",
        zone.normalized() instanceof ZoneOffset offset
            ? String.valueOf(offset.getTotalSeconds() / 3600.0)
            : zone.getId());
    Optional<String> select =
        relation.select(
            name ->
                Optional.of(PostgresTable.find(session, name))
                    .filter(PostgresTable::exists)
                    .map(PostgresTable::sqlName));
    if (select.isEmpty()) {
      return Optional.empty();
    }
    List<ResultColumn> columns = new ArrayList<>();
    try (Statement statement = session.verbatim();
        ResultSet none = statement.executeQuery(OpenQuery.probe(select.get()))) {
      ResultSetMetaData result = none.getMetaData();
      for (int i = 1; i <= result.getColumnCount(); i++) {
        columns.add(describe(result, i));
      }
    }
    return Optional.of(new PostgresQuery(session, select.get(), columns));
  }

  @Override
  public List<String> names() {
    return columns.stream().map(ResultColumn::name).toList();
  }

  @Override
  public DataType naturalType(int position) {
    return columns.get(position).natural;
  }

  @Override
  public String expression(int position, DataType wanted) {
    ResultColumn column = columns.get(position);
    String value = OpenQuery.alias(position);
    if (column.natural.equals(DataTypes.BinaryType)) {
      return value;
    }
    if (column.sqlType == Types.ARRAY
        && wanted instanceof ArrayType array
        && Kind.of(array.elementType()) == Kind.STRING) {
      return "to_json(" + value + "::text[])::text";
    }
    if (Kind.of(wanted).isNested()
        && (column.sqlType == Types.ARRAY || column.sqlType == Types.STRUCT)) {
      return "to_json(" + value + ")::text";
    }
    // An empty interval is spelled in seconds, even where it stands for months.
    return Kind.of(wanted) == Kind.YEAR_MONTH_INTERVAL
        ? "regexp_replace(" + value + "::text, '^PT0S$', 'P0M')"
        : value + "::text";
  }

  private static ResultColumn describe(ResultSetMetaData result, int column) throws SQLException {
    boolean isArray = result.getColumnType(column) == Types.ARRAY;
    String name = result.getColumnTypeName(column);
    DataType type =
        switch (isArray ? name.substring(1) : name) {
          case "bool" -> DataTypes.BooleanType;
          case "int2", "smallserial" -> DataTypes.ShortType;
          case "int4", "serial" -> DataTypes.IntegerType;
          case "int8", "bigserial" -> DataTypes.LongType;
          case "float4" -> DataTypes.FloatType;
          case "float8" -> DataTypes.DoubleType;
          case "numeric" -> decimal(result.getPrecision(column), result.getScale(column));
          case "bytea" -> isArray ? DataTypes.StringType : DataTypes.BinaryType;
          case "date" -> DataTypes.DateType;
          case "timestamptz" -> DataTypes.TimestampType;
          case "timestamp" -> DataTypes.TimestampNTZType;
          default -> DataTypes.StringType;
        };
    return new ResultColumn(
        result.getColumnLabel(column),
        result.getColumnType(column),
        isArray ? DataTypes.createArrayType(type) : type);
  }

  private static DataType decimal(int precision, int scaleBits) {
    if (precision == 0) {
      return ANY_NUMERIC;
    }
    int scale = PostgresType.signedScale(scaleBits);
    int places = Math.max(scale, 0);
    int digits = Math.max(precision - scale, 0) + places;
    return digits > DecimalType.MAX_PRECISION()
        ? DataTypes.StringType
        : DataTypes.createDecimalType(digits, places);
  }
}
