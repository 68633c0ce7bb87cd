package dev.outfall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.outfall.api.InvalidPipelineException;
import dev.outfall.api.Outfall;
import dev.outfall.api.RefusedException;
import dev.outfall.api.build.PipelineBuilder;
import dev.outfall.api.run.PipelineRunner;
import dev.outfall.api.run.PipelineStatus;
import dev.outfall.api.run.SinkVerdict;
import dev.outfall.engine.status.Status;
import dev.outfall.engine.storage.LocalLocation;
import dev.outfall.testkit.SharedSpark;
import dev.outfall.testkit.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.api.java.function.FlatMapGroupsWithStateFunction;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.GroupStateTimeout;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JavaApiTest {
  @TempDir Path folder;
  private final SparkSession spark = SharedSpark.session();

  private PipelineBuilder orders() {
    PipelineBuilder pipeline = Outfall.pipeline(folder);
    pipeline
        .createSource("orders", "file")
        .columns("id BIGINT, shop STRING")
        .option("path", "in")
        .option("format", "csv");
    return pipeline;
  }

  private void write(String name, String rows) throws IOException {
    new TestPipeline(folder).write("in/" + name, "id,shop\n" + rows);
  }

  private List<String> sqlite(String query) throws Exception {
    return new Sqlite(folder.resolve("out.db")).run(query);
  }

  private PipelineRunner counting(long least) {
    PipelineBuilder pipeline = orders();
    pipeline
        .createStreamingTable("paid")
        .expectOrDrop("positive", "id > 0")
        .as(in -> in.stream("orders"));
    pipeline
        .createMaterializedView("counts")
        .as(in -> in.table("paid").where(functions.col("id").geq(least)).groupBy("shop").count());
    pipeline
        .createSink("board", "jdbc")
        .option("url", "jdbc:sqlite:out.db")
        .option("type", "upsert")
        .from("counts");
    return pipeline.build();
  }

  @Test
  void runsDatasetQueriesAndRecomputesAViewOnlyWhenItsCodeChanges() throws Exception {
    write("1.csv", "0,a\n1,a\n2,b\n");
    assertThat(counting(1).run().tables())
        .extracting(PipelineStatus.TableCounts::rows)
        .containsExactly(2L, 2L);
    write("2.csv", "3,a\n");

    Status status = (Status) counting(1).run();
    assertThat(status.tables().get(1).refresh().incremental()).isTrue();
    assertThat(sqlite("SELECT * FROM board")).containsExactlyInAnyOrder("a|2", "b|1");

    PipelineRunner edited = counting(3);
    edited.run();
    assertThat(sqlite("SELECT * FROM board")).containsExactly("a|1");
    assertThat(edited.verify()).singleElement().matches(SinkVerdict::agrees);
    assertThat(edited.sql("SELECT origin FROM dead_letters").collectAsList())
        .containsExactly(RowFactory.create("paid"));
  }

  @Test
  void takesTheCallersSessionWithItsDatasetsAndFunctions() throws Exception {
    spark.udf().register("shout", (UDF1<String, String>) text -> text + "!", DataTypes.StringType);
    spark.range(5).createTempView("orders");
    write("1.csv", "1,a\n2,b\n");
    Dataset<Row> own =
        spark
            .readStream()
            .schema("id BIGINT, shop STRING")
            .option("header", true)
            .csv(folder.resolve("in").toString());
    PipelineBuilder pipeline = orders().spark(spark);
    pipeline.createSink("everything", "jdbc").option("url", "jdbc:sqlite:out.db");
    pipeline
        .appendFlow(
            "given", "everything", own.filter((FilterFunction<Row>) row -> row.getLong(0) > 1))
        .appendFlow("declared", "everything", "SELECT id, shout(shop) AS shop FROM orders")
        .appendOnce("old", "everything", spark.range(1).toDF());
    pipeline.build().run();
    write("2.csv", "3,c\n");
    PipelineStatus status = pipeline.build().run();

    assertThat(sqlite("SELECT id, shop FROM everything"))
        .containsExactlyInAnyOrder("0|", "1|a!", "2|b!", "3|c!", "2|b", "3|c");
    assertThat(status.sink("everything").committed()).isEqualTo(6);
    assertThat(spark.table("orders").count()).isEqualTo(5);
  }

  @Test
  void rebuildsAFunctionsOwnStateAfterACrash() throws Exception {
    PipelineBuilder pipeline = orders();
    FlatMapGroupsWithStateFunction<String, Row, Long, Long> running =
        (shop, rows, state) -> {
          state.update((state.exists() ? state.get() : 0) + rows.next().getLong(0));
          return List.of(state.get()).iterator();
        };
    pipeline
        .createSink("sums", "jdbc")
        .option("url", "jdbc:sqlite:out.db")
        .as(
            in ->
                in.stream("orders")
                    .groupByKey(
                        (MapFunction<Row, String>) row -> row.getString(1), Encoders.STRING())
                    .flatMapGroupsWithState(
                        running,
                        org.apache.spark.sql.streaming.OutputMode.Append(),
                        Encoders.LONG(),
                        Encoders.LONG(),
                        GroupStateTimeout.NoTimeout())
                    .toDF());
    write("1.csv", "1,a\n");
    pipeline.build().run();
    Files.delete(folder.resolve(".outfall/sinks/sums/flows/sums/checkpoint/commits/0"));
    LocalLocation.of(folder.resolve(".outfall/sinks/sums/flows/sums/checkpoint/state/0/0"))
        .delete();
    write("2.csv", "2,a\n");

    pipeline.build().run();

    assertThat(sqlite("SELECT * FROM sums")).containsExactly("1", "3");
  }

  @Test
  void givesALambdaEachBatchOfAContinuousRunWithItsDeletes() throws Exception {
    List<String> seen = new CopyOnWriteArrayList<>();
    PipelineBuilder pipeline = orders();
    pipeline
        .createSink(
            "rare", (rows, batch) -> rows.collectAsList().forEach(row -> seen.add(row.toString())))
        .option("type", "upsert")
        .as(in -> in.table("counts").where("n = 1"));
    pipeline
        .createMaterializedView("counts")
        .as("SELECT shop, count(*) AS n FROM orders GROUP BY shop");
    write("1.csv", "1,a\n");

    try (PipelineRunner.Running running = pipeline.build().start()) {
      await().atMost(Duration.ofMinutes(1)).until(() -> seen.size() == 1);
      write("2.csv", "2,a\n");
      await().atMost(Duration.ofMinutes(1)).until(() -> seen.size() == 2);
    }

    assertThat(seen).containsExactly("[a,1,false]", "[a,1,true]");
  }

  @Test
  void reportsEveryMistakeWithItsLineAndNoSecret() {
    PipelineBuilder pipeline = orders();
    int line = new Throwable().getStackTrace()[0].getLineNumber();
    pipeline.createSink("a", "memory").as(in -> in.stream("ordres"));
    pipeline.createSink("b", "memory").as(in -> in.stream("orders").select("no"));
    pipeline.createSink("c", "memory").as(in -> in.spark().readStream().format("rate").load());
    pipeline.createSink("d", "jdbc").option("url", "jdbc:x://h?password=hunter22").from("orders");

    assertThat(pipeline.build().validate())
        .satisfiesExactly(
            problem ->
                assertThat(problem.toString())
                    .startsWith("JavaApiTest.java:" + (line + 1))
                    .contains("did you mean 'orders'?"),
            problem ->
                assertThat(problem.toString())
                    .startsWith("JavaApiTest.java:" + (line + 2))
                    .contains("`no`"),
            problem ->
                assertThat(problem.message()).contains("a stream that is none of the pipeline's"),
            problem ->
                assertThat(problem + problem.place().text())
                    .contains("sink 'd'")
                    .doesNotContain("hunter22"));
    assertThatThrownBy(pipeline.build()::run).isInstanceOf(InvalidPipelineException.class);
  }

  @Test
  void refusesWhatItWouldOtherwiseLeaveOutInSilence() throws Exception {
    write("1.csv", "1,a\n");
    PipelineBuilder pipeline = orders().spark(spark);
    pipeline.createSink("twice", "memory").from("orders").as("SELECT id FROM orders");
    pipeline
        .createSink("named", "memory")
        .as(
            spark
                .readStream()
                .schema("id STRING")
                .csv(folder + "/in")
                .select("_metadata.file_name"));

    assertThat(pipeline.build().validate())
        .anyMatch(problem -> problem.message().contains("'twice' already has a query"))
        .anyMatch(problem -> problem.message().contains("such as _metadata"));
  }

  @Test
  void namesWhatAFunctionHoldsThatCannotBeSerialized() throws Exception {
    write("1.csv", "1,a\n");
    PipelineBuilder pipeline = orders();
    pipeline
        .createSink("s", "memory")
        .as(in -> in.stream("orders").filter((FilterFunction<Row>) row -> folder != null));

    assertThatThrownBy(pipeline.build()::run)
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("JavaApiTest is not serializable");
  }
}
