package dev.outfall.connector.delta;

import java.util.Locale;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** What a row of a change feed says. */
enum ChangeType {
  INSERT,
  DELETE,
  UPDATE_PREIMAGE,
  UPDATE_POSTIMAGE;

  static final String COLUMN = "_change_type";
  static final String VERSION_COLUMN = "_commit_version";
  static final String TIME_COLUMN = "_commit_timestamp";

  /** The columns that a change feed has after the table's. */
  static final StructType FEED_COLUMNS =
      new StructType()
          .add(COLUMN, DataTypes.StringType)
          .add(VERSION_COLUMN, DataTypes.LongType)
          .add(TIME_COLUMN, DataTypes.TimestampType);

  private final String text = name().toLowerCase(Locale.ROOT);

  boolean removes() {
    return this == DELETE || this == UPDATE_PREIMAGE;
  }

  @Override
  public String toString() {
    return text;
  }
}
