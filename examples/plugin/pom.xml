<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>outfall-bundles</artifactId>
  <version>1.0</version>

  <properties>
    <outfall.version>0.1.0</outfall.version>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <!-- The versions of Spark, Jackson and JUnit that Outfall is built with. -->
        <groupId>dev.outfall</groupId>
        <artifactId>outfall-parent</artifactId>
        <version>${outfall.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>dev.outfall</groupId>
      <artifactId>outfall-api</artifactId>
      <version>${outfall.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.outfall</groupId>
      <artifactId>outfall-formats</artifactId>
      <version>${outfall.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.outfall</groupId>
      <artifactId>outfall-testkit</artifactId>
      <version>${outfall.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- The suite feeds sinks from views, which are Delta tables. -->
      <groupId>dev.outfall</groupId>
      <artifactId>outfall-connector-delta</artifactId>
      <version>${outfall.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.5.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.6</version>
        <configuration>
          <!-- What Spark needs from Java 17. -->
          <argLine>--add-opens=java.base/java.lang.invoke=ALL-UNNAMED --add-opens=java.base/java.net=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/sun.nio.ch=ALL-UNNAMED --add-opens=java.base/sun.util.calendar=ALL-UNNAMED -XX:TieredStopAtLevel=1</argLine>
          <redirectTestOutputToFile>true</redirectTestOutputToFile>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
