<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.outfall</groupId>
    <artifactId>outfall-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>outfall-language</artifactId>
  <description>The SQL and spec front ends.</description>

  <dependencies>
    <dependency>
      <groupId>dev.outfall</groupId>
      <artifactId>outfall-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <!-- The version in Spark's distribution, which wins under spark-submit. -->
      <groupId>org.snakeyaml</groupId>
      <artifactId>snakeyaml-engine</artifactId>
      <version>2.10</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.antlr</groupId>
        <artifactId>antlr4-maven-plugin</artifactId>
        <!-- Must equal the ANTLR runtime that Spark brings. -->
        <version>4.13.1</version>
        <configuration>
          <listener>false</listener>
          <treatWarningsAsErrors>true</treatWarningsAsErrors>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>antlr4</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
