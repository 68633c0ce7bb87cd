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

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <executions>
          <execution>
            <!-- A cluster's workers have these, so a run sends them only the other jars. -->
            <id>names-of-sparks-jars</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <excludeGroupIds>dev.outfall,org.jspecify</excludeGroupIds>
              <prefix>.</prefix>
              <pathSeparator>:</pathSeparator>
              <outputFile>${project.build.outputDirectory}/dev/outfall/engine/spark/spark.classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
