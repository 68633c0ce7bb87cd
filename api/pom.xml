<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.outfall</groupId>
    <artifactId>outfall-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>outfall-api</artifactId>
  <description>The pipeline model, connector interfaces, options and diagnostics.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
    </dependency>
  </dependencies>
</project>
