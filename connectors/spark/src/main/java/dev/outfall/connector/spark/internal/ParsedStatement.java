package dev.outfall.connector.spark.internal;

import dev.outfall.api.RefusedException;
import dev.outfall.formats.catalog.TableNames;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.CreateNamespace;
import org.apache.spark.sql.catalyst.plans.logical.CreateTable;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedWith;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.execution.command.CreateViewCommand;
import scala.jdk.javaapi.CollectionConverters;

/**
 * What a statement of a {@code foreach_batch} sink does.
 *
 * @param isSetup whether it only creates something that is missing
 * @param target the parts of the name of the table that it writes to
 */
public record ParsedStatement(boolean isSetup, Optional<List<String>> target) {
  /**
   * Parses a statement.
   *
   * @throws RefusedException if it is wrong, or could not be kept from happening twice
   */
  public static ParsedStatement of(SparkSession spark, String sql) {
    String start = "'" + StringUtils.abbreviate(StringUtils.normalizeSpace(sql), 40) + "'";
    LogicalPlan plan;
    try {
      plan = spark.sessionState().sqlParser().parsePlan(sql);
    } catch (AnalysisException e) {
      throw new RefusedException(
          "in " + start + ": " + e.message().replaceFirst("(?s)\\s*SQLSTATE.*", ""), null, e);
    }
    if (plan instanceof CreateTable table && table.name() instanceof UnresolvedIdentifier named) {
      List<String> name = CollectionConverters.asJava(named.nameParts());
      boolean isDelta = table.tableSpec().provider().exists("delta"::equalsIgnoreCase);
      // Receipts are read before this runs. A table that keeps none needs only a folder that lasts.
      if (!DeltaSession.isPath(name) && (isDelta || table.tableSpec().location().isEmpty())) {
        TableNames.checkLasts(spark, name);
      }
    }
    if ((plan instanceof CreateTable table && table.ignoreIfExists())
        || (plan instanceof CreateNamespace schema && schema.ifNotExists())) {
      return new ParsedStatement(true, Optional.empty());
    } else if (plan instanceof CreateViewCommand) {
      return new ParsedStatement(false, Optional.empty());
    }
    return new ParsedStatement(
        false,
        Optional.of(
            written(plan instanceof UnresolvedWith with ? with.child() : plan)
                .map(table -> table.collectLeaves().head())
                .filter(UnresolvedRelation.class::isInstance)
                .map(
                    table ->
                        CollectionConverters.asJava(
                            ((UnresolvedRelation) table).multipartIdentifier()))
                .orElseThrow(
                    () ->
                        new RefusedException(
                            start + " cannot run for each batch",
                            "'sql' takes MERGE, INSERT, UPDATE and DELETE on a named table, CREATE"
                                + " TEMPORARY VIEW, and CREATE TABLE IF NOT EXISTS with"
                                + " columns"))));
  }

  private static Optional<LogicalPlan> written(LogicalPlan plan) {
    if (plan instanceof MergeIntoTable merge) {
      return Optional.of(merge.targetTable());
    } else if (plan instanceof InsertIntoStatement insert) {
      return Optional.of(insert.table());
    } else if (plan instanceof UpdateTable update) {
      return Optional.of(update.table());
    } else if (plan instanceof DeleteFromTable delete) {
      return Optional.of(delete.table());
    }
    return plan instanceof V2WriteCommand write
        ? Optional.of((LogicalPlan) write.table())
        : Optional.empty();
  }
}
