<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.outfall</groupId>
    <artifactId>outfall-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>outfall-engine</artifactId>
  <description>Planning, flows, the outbox, delivery and verification.</description>

  <dependencies>
    <dependency>
      <groupId>dev.outfall</groupId>
      <artifactId>outfall-api</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
