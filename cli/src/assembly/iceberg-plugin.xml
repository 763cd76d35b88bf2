<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <!-- The Iceberg sink is several times the size of the other plugins together. With the converter and the transforms, it works alone. -->
  <id>iceberg-plugin</id>
  <formats>
    <format>zip</format>
  </formats>
  <fileSets>
    <fileSet>
      <directory>${project.build.directory}/iceberg-plugin</directory>
      <outputDirectory/>
    </fileSet>
  </fileSets>
</assembly>
