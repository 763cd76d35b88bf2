<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <!-- One plugin with each jar once, which is the form that images and hosted workers take. -->
  <id>plugin</id>
  <formats>
    <format>zip</format>
  </formats>
  <fileSets>
    <fileSet>
      <directory>${project.build.directory}/plugin</directory>
      <outputDirectory/>
    </fileSet>
  </fileSets>
</assembly>
