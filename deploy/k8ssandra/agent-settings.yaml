# The settings of the agents in k8ssandra-cluster.yaml and cassandra-datacenter.yaml. See docs/guides/kubernetes.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: tailrace-agent
data:
  agent.properties: |
    # Use the same values as in the chart's settings, and copy any topic.* and kafka.* settings from there.
    topic.prefix=cdc
    kafka.bootstrap.servers=kafka:9092
    schema.registry.url=http://registry:8081

    # On the node's own volume, so that it lives as long as the node's data.
    offset.backing.store.dir=/var/lib/cassandra/tailrace
    metrics.host=${env:POD_IP}
    metrics.port=9471

    cassandra.driver.config.file=driver.conf
    # JMX asks for these only if Reaper uses it.
    cassandra.jmx.username=tailrace
    cassandra.jmx.password=${env:CASSANDRA_PASSWORD}
  driver.conf: |
    datastax-java-driver.advanced.auth-provider {
      class = PlainTextAuthProvider
      username = tailrace
      password = ${CASSANDRA_PASSWORD}
    }
