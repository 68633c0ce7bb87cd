package dev.outfall.benchmarks.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Gives the quickstart's outputs from one query, which starts sooner than a query for each. */
final class Quickstart {
  private static final String URL = "jdbc:sqlite:out/shop.db";

  private Quickstart() {}

  static Dataset<Row> orders(SparkSession spark) {
    return spark
        .readStream()
        .schema(
            "id BIGINT, shop STRING, amount DECIMAL(10,2), placed TIMESTAMP, _corrupt_record"
                + " STRING")
        .option("header", true)
        .csv("incoming");
  }

  static void deliver(Dataset<Row> batch, long id) throws IOException, SQLException {
    Path out = Files.createDirectories(Path.of("out")).toAbsolutePath();
    // Spark has no dialect for SQLite, and takes its answer about a missing table for a failure.
    try (Connection connection = DriverManager.getConnection(URL);
        Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE TABLE IF NOT EXISTS orders (id BIGINT, shop TEXT, amount DECIMAL(10,2), placed"
              + " TIMESTAMP, day DATE)");
    }
    batch.persist();
    batch
        .where("_corrupt_record IS NOT NULL")
        .select("_corrupt_record")
        .write()
        .mode("append")
        .text("out/dead_letters");
    Dataset<Row> paid =
        batch
            .where("_corrupt_record IS NULL AND amount > 0")
            .selectExpr("id", "shop", "amount", "placed", "to_date(placed) AS day");
    paid.write().mode("append").jdbc(URL, "orders", new Properties());
    paid.write()
        .format("delta")
        .mode("append")
        .partitionBy("day")
        .option("txnAppId", "quickstart")
        .option("txnVersion", id)
        .save(out.resolve("archive").toString());
    paid.where("amount >= 100")
        .select("id", "shop", "amount")
        .write()
        .mode("append")
        .json("out/large_orders");
    batch.unpersist();
  }
}
