package dev.outfall.engine.spark;

import static java.util.Objects.requireNonNull;

import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.DecimalDivideWithOverflowCheck;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.jspecify.annotations.Nullable;

/** Keeps each group's aggregates as parts to which the parts of further rows can be added. */
final class GroupMerge {
  static final String MERGES = "merges the changes into its groups";

  /** How the values of one part combine. */
  private enum Fold {
    COUNT,
    SUM,
    MIN,
    MAX
  }

  /**
   * One stored number of each group.
   *
   * @param argument what each row brings to it
   */
  private record Part(Fold fold, Expression argument, DataType type) {}

  private final List<String> key;
  private final List<Part> parts = new ArrayList<>();
  private final Map<ExprId, Function<List<Attribute>, Expression>> results = new HashMap<>();
  private @Nullable String cannotRetract;

  private GroupMerge(List<String> key) {
    this.key = key;
    // The first part counts the rows, which tells when a group is gone.
    add(Fold.COUNT, Literal.create(1, DataTypes.IntegerType), DataTypes.LongType);
  }

  static boolean canMerge(AggregateExpression call) {
    AggregateFunction function = call.aggregateFunction();
    boolean addsUp =
        (function instanceof Sum || function instanceof Average)
            && function.dataType() instanceof NumericType
            && !function.prettyName().startsWith("try_");
    return !call.isDistinct()
        && function.children().size() == 1
        && (addsUp
            || function instanceof Count
            || function instanceof Min
            || function instanceof Max);
  }

  /** Plans for functions that can all be merged. */
  static GroupMerge of(List<String> key, List<AggregateExpression> calls) {
    GroupMerge merge = new GroupMerge(key);
    calls.forEach(merge::plan);
    return merge;
  }

  /** Returns the columns that its input must have after the key. */
  List<NamedExpression> arguments() {
    return IntStream.range(0, parts.size())
        .<NamedExpression>mapToObj(i -> Plans.alias(parts.get(i).argument(), name(i)))
        .toList();
  }

  /** Returns a function's value, given the stored parts. */
  Expression result(AggregateExpression call, List<Attribute> stored) {
    return requireNonNull(results.get(call.resultId())).apply(stored);
  }

  /** Names a function that only takes more rows, if there is one. */
  Optional<String> cannotRetract() {
    return Optional.ofNullable(cannotRetract);
  }

  String describe() {
    return MERGES
        + cannotRetract()
            .map(
                function ->
                    "; after a delete it recomputes those that changed, since rows cannot be taken"
                        + " out of "
                        + function)
            .orElse("");
  }

  /** Returns the groups of some rows. */
  Dataset<Row> compute(Dataset<Row> rows) {
    return fold(contributions(rows, functions.lit(1)));
  }

  /** Returns what some stored groups become with a change to their rows. */
  Dataset<Row> apply(Dataset<Row> groups, Dataset<Row> change) {
    Dataset<Row> merged = fold(groups.union(contributions(change, functions.col(Weighted.WEIGHT))));
    return key.isEmpty() ? merged : merged.where(functions.col(name(0)).gt(0));
  }

  private Dataset<Row> contributions(Dataset<Row> rows, Column weight) {
    return rows.select(
        Stream.concat(
                Stream.of(Frames.columns(key)),
                IntStream.range(0, parts.size())
                    .mapToObj(
                        i -> {
                          Column value = functions.col(name(i));
                          Column part =
                              switch (parts.get(i).fold()) {
                                case COUNT -> functions.when(value.isNull(), 0).otherwise(weight);
                                case SUM ->
                                    functions
                                        .when(weight.gt(0), value)
                                        .otherwise(functions.negate(value));
                                case MIN, MAX -> value;
                              };
                          return part.cast(parts.get(i).type()).as(name(i));
                        }))
            .toArray(Column[]::new));
  }

  private Dataset<Row> fold(Dataset<Row> rows) {
    Column[] folded =
        IntStream.range(0, parts.size())
            .mapToObj(
                i -> {
                  Column part =
                      switch (parts.get(i).fold()) {
                        case COUNT -> functions.coalesce(functions.sum(name(i)), functions.lit(0L));
                        case SUM -> functions.sum(name(i));
                        case MIN -> functions.min(name(i));
                        case MAX -> functions.max(name(i));
                      };
                  return part.cast(parts.get(i).type()).as(name(i));
                })
            .toArray(Column[]::new);
    return rows.groupBy(Frames.columns(key))
        .agg(folded[0], Arrays.copyOfRange(folded, 1, folded.length));
  }

  private void plan(AggregateExpression call) {
    AggregateFunction function = call.aggregateFunction();
    Expression given = function.children().head();
    Expression argument =
        call.filter().isEmpty()
            ? given
            : new If(call.filter().get(), given, Literal.create(null, given.dataType()));
    if (function instanceof Sum || function instanceof Average) {
      planSum(call, argument);
      return;
    }
    Fold fold =
        function instanceof Count ? Fold.COUNT : function instanceof Min ? Fold.MIN : Fold.MAX;
    int part = add(fold, argument, function.dataType());
    results.put(call.resultId(), stored -> stored.get(part));
    cannotRetract = fold == Fold.COUNT ? cannotRetract : function.prettyName() + "()";
  }

  private void planSum(AggregateExpression call, Expression argument) {
    boolean averages = call.aggregateFunction() instanceof Average;
    DataType result = call.dataType();
    // A sum of whole numbers may outgrow BIGINT where their average does not.
    DataType type =
        argument.dataType() instanceof IntegralType && averages
            ? DataTypes.createDecimalType(38, 0)
            : new Sum(argument).dataType();
    int sum = add(Fold.SUM, cast(argument, type), type);
    int count = add(Fold.COUNT, argument, DataTypes.LongType);
    results.put(
        call.resultId(),
        stored -> {
          Expression total = stored.get(sum);
          Expression rows = stored.get(count);
          Expression value =
              !averages
                  ? total
                  : result instanceof DecimalType decimal
                      ? new DecimalDivideWithOverflowCheck(
                          total,
                          cast(rows, DataTypes.createDecimalType(20, 0)),
                          decimal,
                          null,
                          false)
                      : new Divide(cast(total, result), cast(rows, result));
          return new If(
              new EqualTo(rows, Literal.create(0L, DataTypes.LongType)),
              Literal.create(null, result),
              value);
        });
    if (argument.dataType() instanceof DecimalType decimal
        && decimal.precision() > MathContext.DECIMAL128.getPrecision()) {
      // Spark rounds such a number when it negates it.
      cannotRetract = "a " + call.aggregateFunction().prettyName() + "() of more than 34 digits";
    } else if (type.equals(DataTypes.DoubleType)) {
      // Subtracting a large value again would not bring back the digits that adding it lost.
      cannotRetract = "a floating-point " + call.aggregateFunction().prettyName() + "()";
    }
  }

  private int add(Fold fold, Expression argument, DataType type) {
    for (int i = 0; i < parts.size(); i++) {
      if (parts.get(i).fold() == fold && parts.get(i).argument().semanticEquals(argument)) {
        return i;
      }
    }
    parts.add(new Part(fold, argument, type));
    return parts.size() - 1;
  }

  private static Expression cast(Expression value, DataType type) {
    return new Cast(value, type, scala.Option.apply("UTC"));
  }

  private static String name(int part) {
    return "part_" + part;
  }
}
