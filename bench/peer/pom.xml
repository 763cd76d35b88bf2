<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <!-- No parent, and no module of the build: only bench/run needs it, and our versions must not alter the peer's. -->
  <groupId>io.tailrace</groupId>
  <artifactId>tailrace-bench-peer</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>Fetches Debezium's Cassandra connector and JDBC sink into target/.</description>

  <dependencyManagement>
    <dependencies>
      <!-- Maven would pick Cassandra's Jackson, which is too old for Kafka's JSON converter. -->
      <dependency>
        <groupId>com.fasterxml.jackson</groupId>
        <artifactId>jackson-bom</artifactId>
        <version>2.19.0</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-connector-cassandra-5</artifactId>
      <version>3.4.1.Final</version>
      <exclusions>
        <!-- Not on Maven Central, which leaves JSON as the peer's only format. -->
        <exclusion>
          <groupId>io.confluent</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <execution>
            <id>agent</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${project.build.directory}/agent</outputDirectory>
            </configuration>
          </execution>
          <execution>
            <id>sink</id>
            <phase>package</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/plugins</outputDirectory>
              <artifactItems>
                <artifactItem>
                  <groupId>io.debezium</groupId>
                  <artifactId>debezium-connector-jdbc</artifactId>
                  <version>3.3.1.Final</version>
                  <type>tar.gz</type>
                  <classifier>plugin</classifier>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
          <execution>
            <!-- The sink needs one of the connector's transforms to read the connector's events. -->
            <id>transform</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeArtifactIds>debezium-connector-cassandra-core</includeArtifactIds>
              <outputDirectory>${project.build.directory}/plugins/debezium-connector-jdbc</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
