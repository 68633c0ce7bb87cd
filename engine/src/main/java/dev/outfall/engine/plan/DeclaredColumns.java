package dev.outfall.engine.plan;

import dev.outfall.api.Diagnostic;
import dev.outfall.api.RefusedException;
import dev.outfall.api.Spelling;
import dev.outfall.api.model.ColumnDefinition;
import dev.outfall.engine.spark.Queries;
import dev.outfall.engine.spark.QuerySize;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Reads the columns that a source or table declares. */
final class DeclaredColumns {
  private static final Map<String, String> OTHER_SYSTEMS_TYPES =
      Map.of(
          "TEXT",
          "STRING",
          "VARCHAR",
          "STRING",
          "UUID",
          "STRING",
          "JSON",
          "STRING",
          "JSONB",
          "STRING",
          "TIMESTAMPTZ",
          "TIMESTAMP",
          "DATETIME",
          "TIMESTAMP_NTZ",
          "DOUBLE PRECISION",
          "DOUBLE",
          "BYTEA",
          "BINARY",
          "BOOL",
          "BOOLEAN");
  private static final List<String> TYPES =
      List.of(
          "STRING",
          "BOOLEAN",
          "INT",
          "BIGINT",
          "DOUBLE",
          "DECIMAL(p,s)",
          "DATE",
          "TIMESTAMP",
          "TIMESTAMP_NTZ",
          "BINARY");

  private final SparkSession spark;
  private final String subject;
  private final Consumer<Diagnostic> problems;
  private StructType columns = new StructType();

  private DeclaredColumns(SparkSession spark, String subject, Consumer<Diagnostic> problems) {
    this.spark = spark;
    this.subject = subject;
    this.problems = problems;
  }

  /** Returns the columns that are sound, and reports the others. */
  static StructType read(
      SparkSession spark,
      String subject,
      List<ColumnDefinition> written,
      Consumer<Diagnostic> problems) {
    DeclaredColumns reader = new DeclaredColumns(spark, subject, problems);
    try {
      QuerySize.checkColumns(written.size());
    } catch (RefusedException e) {
      problems.accept(
          new Diagnostic(
              written.get(0).name().place(),
              subject + ": " + e.getMessage(),
              e.hint().orElse(null)));
      return reader.columns;
    }
    written.forEach(reader::addColumn);
    return reader.columns;
  }

  private void addColumn(ColumnDefinition column) {
    String name = column.name().value();
    String written = column.type().value();
    try {
      if (Arrays.stream(columns.fieldNames()).anyMatch(name::equalsIgnoreCase)) {
        problems.accept(
            new Diagnostic(
                column.name().place(),
                subject + " declares the column '" + name + "' twice",
                null));
        return;
      }
      columns =
          columns.add(
              name, Columns.carried(name, Queries.parseType(spark, written)), column.nullable());
    } catch (AnalysisException e) {
      String known = OTHER_SYSTEMS_TYPES.get(written.toUpperCase(Locale.ROOT));
      String hint =
          known != null
              ? "write " + known
              : written.matches("\\w+")
                  ? Spelling.hint(written, TYPES)
                  : "only NOT NULL and COMMENT may follow a type. Is a comma missing, or are"
                      + " `backticks` around a name?";
      problems.accept(
          new Diagnostic(
              column.type().place(),
              "column '" + name + "' has a type that Spark does not know: " + written,
              hint));
    } catch (RefusedException e) {
      problems.accept(
          new Diagnostic(column.type().place(), e.getMessage(), "declare it as STRING"));
    }
  }
}
