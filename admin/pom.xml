<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.tailrace</groupId>
    <artifactId>tailrace</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>tailrace-admin</artifactId>
  <description>What the commands find out about a running pipeline, and what they ask of it.</description>

  <dependencies>
    <dependency>
      <groupId>io.tailrace</groupId>
      <artifactId>tailrace-pipeline</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tailrace</groupId>
      <artifactId>tailrace-cql</artifactId>
    </dependency>
    <!-- The doctor tries an agent's settings with the agent's own code -->
    <dependency>
      <groupId>io.tailrace</groupId>
      <artifactId>tailrace-cdc-agent</artifactId>
    </dependency>
  </dependencies>
</project>
