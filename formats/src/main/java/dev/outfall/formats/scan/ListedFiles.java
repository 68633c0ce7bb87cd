package dev.outfall.formats.scan;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Shows Spark files that are already known, so that it lists no folder. */
final class ListedFiles implements FileIndex {
  private final List<ScannedFile> files;
  private final StructType constants;
  private final Function<ScannedFile, InternalRow> values;

  ListedFiles(
      List<ScannedFile> files, StructType constants, Function<ScannedFile, InternalRow> values) {
    this.files = files;
    this.constants = constants;
    this.values = values;
  }

  /** Spark does not apply a filter on partition columns again, so this must be exact. */
  @Override
  public Seq<PartitionDirectory> listFiles(
      Seq<Expression> partitionFilters, Seq<Expression> dataFilters) {
    List<BasePredicate> filters = new ArrayList<>();
    for (Expression filter : CollectionConverters.asJava(partitionFilters)) {
      BasePredicate bound = Predicate.createInterpreted(bind(filter));
      bound.initialize(0);
      filters.add(bound);
    }
    List<PartitionDirectory> chosen = new ArrayList<>();
    for (ScannedFile file : files) {
      InternalRow row = values.apply(file);
      if (filters.stream().allMatch(filter -> filter.eval(row))) {
        FileStatus status = new FileStatus(file.size(), false, 1, 0, 0, new Path(file.uri()));
        chosen.add(PartitionDirectory.apply(row, new FileStatus[] {status}));
      }
    }
    return CollectionConverters.asScala(chosen).toList();
  }

  private Expression bind(Expression filter) {
    if (filter instanceof AttributeReference column) {
      int index = constants.fieldIndex(column.name());
      return new BoundReference(index, constants.apply(index).dataType(), true);
    }
    return filter.mapChildren(this::bind);
  }

  @Override
  public Seq<Path> rootPaths() {
    return CollectionConverters.asScala(
            files.stream().limit(1).map(file -> new Path(file.uri()).getParent()).toList())
        .toList();
  }

  @Override
  public String[] inputFiles() {
    return files.stream().map(file -> file.uri().toString()).toArray(String[]::new);
  }

  @Override
  public void refresh() {}

  @Override
  public long sizeInBytes() {
    return files.stream().mapToLong(ScannedFile::size).sum();
  }

  @Override
  public StructType partitionSchema() {
    return constants;
  }
}
