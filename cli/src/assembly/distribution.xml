<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>distribution</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <!-- The modes are fixed, whatever the builder's umask. -->
  <fileSets>
    <fileSet>
      <directory>${distribution}</directory>
      <outputDirectory/>
      <includes>
        <include>bin/*</include>
        <include>servers/redis/redis-server-*</include>
      </includes>
      <fileMode>0755</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>${distribution}</directory>
      <outputDirectory/>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
  </fileSets>
</assembly>
