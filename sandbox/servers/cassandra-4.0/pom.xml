<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.tailrace</groupId>
    <artifactId>tailrace-servers</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>tailrace-server-cassandra-4.0</artifactId>
  <packaging>pom</packaging>
  <description>The class path of a Cassandra 4.0 node, for tests.</description>

  <properties>
    <server>cassandra-4.0</server>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.cassandra</groupId>
      <artifactId>cassandra-all</artifactId>
      <version>4.0.19</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
