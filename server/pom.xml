<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.tailrace</groupId>
    <artifactId>tailrace</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>tailrace-server</artifactId>
  <description>Runs Kafka, the registry, a reconciler and a Connect worker as one service.</description>

  <dependencies>
    <dependency>
      <groupId>io.tailrace</groupId>
      <artifactId>tailrace-apply</artifactId>
    </dependency>
  </dependencies>
</project>
