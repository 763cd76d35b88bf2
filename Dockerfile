# The images of docker-compose.yml. The last, and so the default, is the tailrace command, which the Helm chart and the
# sidecar use too. See docs/getting-started/docker.md.

FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
# Of the bundled servers only Kafka's jars stay, for the chart's Connect worker.
RUN mvn -B -ntp -q -Dquick -DskipTests -pl cli -am package \
    && find cli/target/tailrace/servers -mindepth 1 -maxdepth 1 ! -name kafka -exec rm -r {} +

FROM cassandra:5.0.9 AS cassandra
RUN sed -i 's/^cdc_enabled: false/cdc_enabled: true/' /etc/cassandra/cassandra.yaml \
    && grep -q '^cdc_enabled: true' /etc/cassandra/cassandra.yaml

FROM apache/kafka:4.4.0 AS connect
# The Iceberg sink's RocksDB needs this library.
USER root
RUN apk add --no-cache libstdc++ && install -d -o appuser /data/lake
USER appuser
COPY --from=build /src/cli/target/tailrace/plugins /opt/tailrace/plugins
COPY deploy/docker/worker.properties /etc/tailrace/
CMD ["/opt/kafka/bin/connect-distributed.sh", "/etc/tailrace/worker.properties"]

FROM eclipse-temurin:17-jre AS tailrace
COPY --from=build /src/cli/target/tailrace /opt/tailrace
# 999 is the user of Cassandra's image, whose files the agent reads and deletes.
RUN install -d -o 999 -g 999 /var/lib/tailrace && ln -s /opt/tailrace/bin/tailrace /usr/local/bin/
USER 999:999
ENV TAILRACE_JAVA_OPTS=-Xmx512m
# For jars that an image built on this one adds, such as one that logs in to Kafka.
ENV TAILRACE_CLASSPATH=/opt/tailrace/extra/*
ENTRYPOINT ["tailrace"]
