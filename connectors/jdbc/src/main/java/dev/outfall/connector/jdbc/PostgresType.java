package dev.outfall.connector.jdbc;

import dev.outfall.api.row.Kind;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/**
 * A column's type with its domains resolved, and which of Spark's types it holds exactly.
 *
 * @param base the type, or that of an array's elements
 * @param modifier the catalog's encoding of a length or precision, or -1 for none
 * @param elementOid the declared type of an array's elements, or 0 if this is no array
 */
record PostgresType(Base base, int modifier, int elementOid, boolean inDomain) {
  /** Named as in the catalog. The integers are in order of width. */
  enum Base {
    BOOL,
    INT2,
    INT4,
    INT8,
    FLOAT4,
    FLOAT8,
    NUMERIC,
    TEXT,
    VARCHAR,
    CITEXT,
    ANYENUM,
    UUID,
    JSON,
    JSONB,
    BYTEA,
    DATE,
    TIMESTAMPTZ,
    TIMESTAMP,
    INTERVAL,
    OTHER;

    static Base named(@Nullable String name) {
      return Arrays.stream(values())
          .filter(base -> base.name().toLowerCase(Locale.ROOT).equals(name))
          .findFirst()
          .orElse(OTHER);
    }
  }

  /** The binary forms count from 2000-01-01, and Spark from 1970-01-01. */
  static final long EPOCH_DAYS = 10_957;

  static final long MICROS_IN_A_DAY = 86_400_000_000L;
  static final long EPOCH_MICROS = EPOCH_DAYS * MICROS_IN_A_DAY;

  private static final int NO_MODIFIER = -1;
  private static final int MODIFIER_OFFSET = 4;
  private static final int MICROSECONDS = 6;
  private static final int ALL_INTERVAL_FIELDS = 0x7FFF << 16;

  /** Returns the SQL type of a new column. */
  static String natural(DataType input) {
    return switch (Kind.of(input)) {
      case BOOLEAN -> "boolean";
      case BYTE, SHORT -> "smallint";
      case INT -> "integer";
      case LONG -> "bigint";
      case FLOAT -> "real";
      case DOUBLE -> "double precision";
      case DECIMAL -> "numeric(" + digits(input).precision() + "," + digits(input).scale() + ")";
      case STRING -> "text";
      case BINARY -> "bytea";
      case DATE -> "date";
      case TIMESTAMP -> "timestamptz";
      case TIMESTAMP_NTZ -> "timestamp";
      case YEAR_MONTH_INTERVAL, DAY_TIME_INTERVAL -> "interval";
      case ARRAY, MAP, STRUCT ->
          scalarElement(input).map(element -> natural(element) + "[]").orElse("jsonb");
    };
  }

  boolean isArray() {
    return elementOid != 0;
  }

  PostgresType element() {
    return new PostgresType(base, modifier, 0, inDomain);
  }

  /** Returns the most characters that a value of a text type may have. */
  int longestText() {
    return base == Base.VARCHAR && modifier != NO_MODIFIER
        ? modifier - MODIFIER_OFFSET
        : Integer.MAX_VALUE;
  }

  /** Tells whether the column stores another spelling of the text that it is given. */
  boolean respells(DataType input) {
    DataType value = isArray() ? scalarElement(input).orElse(input) : input;
    return base == Base.JSONB && Kind.of(value) == Kind.STRING;
  }

  /** Returns this type if it holds the input's values, else the wider type that does, if any. */
  Optional<PostgresType> widenedFor(DataType input) {
    if (isArray()) {
      return scalarElement(input)
          .flatMap(element()::widenedFor)
          .map(wider -> new PostgresType(wider.base, wider.modifier, elementOid, inDomain));
    }
    Kind kind = Kind.of(input);
    return switch (base) {
      case BOOL -> onlyIf(kind == Kind.BOOLEAN);
      case INT2, INT4, INT8 -> narrowestInteger(input).map(this::atLeast);
      case FLOAT4, FLOAT8 -> narrowestFloat(kind).map(this::atLeast);
      case NUMERIC ->
          kind == Kind.DECIMAL || narrowestInteger(input).isPresent()
              ? numericFor(digits(input))
              : Optional.empty();
      case TEXT, VARCHAR, CITEXT, JSON, JSONB -> onlyIf(kind == Kind.STRING || kind.isNested());
      case ANYENUM, UUID -> onlyIf(kind == Kind.STRING);
      case BYTEA -> onlyIf(kind == Kind.BINARY);
      case DATE -> onlyIf(kind == Kind.DATE);
      case TIMESTAMPTZ -> onlyIf(kind == Kind.TIMESTAMP && hasModifier(MICROSECONDS));
      case TIMESTAMP -> onlyIf(kind == Kind.TIMESTAMP_NTZ && hasModifier(MICROSECONDS));
      case INTERVAL ->
          onlyIf(
              (kind == Kind.YEAR_MONTH_INTERVAL || kind == Kind.DAY_TIME_INTERVAL)
                  && hasModifier(ALL_INTERVAL_FIELDS | MICROSECONDS));
      case OTHER -> Optional.empty();
    };
  }

  /** Spells a type that a column was widened to. */
  String sql() {
    String element =
        switch (base) {
          case INT4 -> "integer";
          case INT8 -> "bigint";
          case FLOAT8 -> "double precision";
          case NUMERIC -> "numeric(" + precision() + "," + scale() + ")";
          default -> throw new IllegalStateException("Cannot widen a column to: " + base);
        };
    return isArray() ? element + "[]" : element;
  }

  private Optional<PostgresType> numericFor(DecimalType input) {
    if (modifier == NO_MODIFIER) {
      return Optional.of(this);
    }
    if (scale() <= 0 && scale() < input.scale()) {
      // Like an integer column, one that was declared for whole numbers never gains a fraction.
      return Optional.empty();
    }
    int scale = Math.max(scale(), input.scale());
    int precision = scale + Math.max(precision() - scale(), input.precision() - input.scale());
    return Optional.of(
        new PostgresType(base, ((precision << 16) | scale) + MODIFIER_OFFSET, 0, inDomain));
  }

  private int precision() {
    return (modifier - MODIFIER_OFFSET) >> 16;
  }

  /** A numeric's scale is a signed number in the lowest 11 bits. */
  static int signedScale(int bits) {
    return (bits << 21) >> 21;
  }

  private int scale() {
    return signedScale(modifier - MODIFIER_OFFSET);
  }

  private boolean hasModifier(int widest) {
    return modifier == NO_MODIFIER || modifier == widest;
  }

  private PostgresType atLeast(Base needed) {
    return needed.compareTo(base) > 0 ? new PostgresType(needed, modifier, 0, inDomain) : this;
  }

  private Optional<PostgresType> onlyIf(boolean holds) {
    return holds ? Optional.of(this) : Optional.empty();
  }

  private static Optional<Base> narrowestInteger(DataType input) {
    return switch (Kind.of(input)) {
      case BYTE, SHORT -> Optional.of(Base.INT2);
      case INT -> Optional.of(Base.INT4);
      case LONG -> Optional.of(Base.INT8);
      case DECIMAL -> {
        int precision = digits(input).precision();
        yield digits(input).scale() > 0 || precision > 18
            ? Optional.empty()
            : Optional.of(precision > 9 ? Base.INT8 : precision > 4 ? Base.INT4 : Base.INT2);
      }
      default -> Optional.empty();
    };
  }

  private static Optional<Base> narrowestFloat(Kind kind) {
    return switch (kind) {
      case BYTE, SHORT, FLOAT -> Optional.of(Base.FLOAT4);
      case INT, DOUBLE -> Optional.of(Base.FLOAT8);
      default -> Optional.empty();
    };
  }

  /** Returns the narrowest decimal type that holds an integer or decimal type. */
  private static DecimalType digits(DataType input) {
    return switch (Kind.of(input)) {
      case BYTE -> DataTypes.createDecimalType(3, 0);
      case SHORT -> DataTypes.createDecimalType(5, 0);
      case INT -> DataTypes.createDecimalType(10, 0);
      case LONG -> DataTypes.createDecimalType(19, 0);
      default -> (DecimalType) input;
    };
  }

  private static Optional<DataType> scalarElement(DataType input) {
    return input instanceof ArrayType array && !Kind.of(array.elementType()).isNested()
        ? Optional.of(array.elementType())
        : Optional.empty();
  }
}
