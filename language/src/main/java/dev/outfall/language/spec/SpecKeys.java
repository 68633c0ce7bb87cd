package dev.outfall.language.spec;

import java.util.List;

/**
 * The keys of each kind of object in a spec, and the words that some of them take. The JSON Schema
 * is made from these too.
 */
public final class SpecKeys {
  public static final String STREAMING_TABLE = "streaming_table";
  public static final String MATERIALIZED_VIEW = "materialized_view";

  public static final List<String> SPEC =
      List.of("$schema", "settings", "sources", "views", "flows");
  public static final List<String> SOURCE =
      List.of("name", "connector", "columns", "watermark", "options");
  public static final List<String> COLUMN = List.of("type", "comment");
  public static final List<String> WATERMARK = List.of("column", "delay");
  public static final List<String> FLOW =
      List.of("name", "source", "query", "expectations", "target", "once", "auto_cdc");
  public static final List<String> EXPECTATION = List.of("name", "expect", "on_violation");
  public static final List<String> VIOLATIONS = List.of("keep", "drop_row", "fail_update");
  public static final List<String> SINK = List.of("name", "type", "options", "expectations");
  public static final List<String> TABLE =
      List.of(
          "name",
          "type",
          "options",
          "expectations",
          "columns",
          "partitioned_by",
          "cluster_by",
          "comment",
          "properties");
  public static final List<String> AUTO_CDC =
      List.of(
          "keys",
          "sequence_by",
          "ignore_null_updates",
          "apply_as_delete_when",
          "columns",
          "columns_except",
          "scd_type",
          "track_history_on",
          "track_history_except");
  public static final List<String> SCD_TYPES = List.of("1", "2");

  private SpecKeys() {}
}
