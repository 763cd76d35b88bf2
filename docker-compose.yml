# The whole stack on one machine, for trying Tailrace out. See docs/getting-started/docker.md.

x-health: &health
  interval: 5s
  timeout: 20s
  retries: 60

x-tailrace: &tailrace
  build: {context: ., target: tailrace}
  restart: unless-stopped

services:
  cassandra:
    build: {context: ., target: cassandra}
    environment:
      MAX_HEAP_SIZE: 1G
      HEAP_NEWSIZE: 200M
    ports: ["127.0.0.1:${CASSANDRA_PORT:-9042}:9042"]
    volumes:
      - cassandra-config:/etc/cassandra
      - cassandra:/var/lib/cassandra
    healthcheck:
      <<: *health
      test: [CMD, cqlsh, -e, DESCRIBE CLUSTER]

  agent:
    <<: *tailrace
    command: [agent, --config, /etc/tailrace/agent.properties]
    # The node's JMX listens on its loopback only, and names its files by the node's paths.
    network_mode: service:cassandra
    volumes:
      - ./deploy/docker:/etc/tailrace:ro
      - cassandra-config:/etc/cassandra:ro
      - cassandra:/var/lib/cassandra
      - agent:/var/lib/tailrace
    depends_on:
      cassandra: {condition: service_healthy}
      registry: {condition: service_healthy}

  kafka:
    image: apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: STACK
      KAFKA_LISTENERS: STACK://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: STACK://kafka:19092,HOST://localhost:${KAFKA_PORT:-9092}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: STACK:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    ports: ["127.0.0.1:${KAFKA_PORT:-9092}:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      <<: *health
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]

  registry:
    image: confluentinc/cp-schema-registry:8.1.1
    environment:
      SCHEMA_REGISTRY_HOST_NAME: registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: kafka:19092
    ports: ["127.0.0.1:${REGISTRY_PORT:-8081}:8081"]
    healthcheck:
      <<: *health
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/8081"]
    depends_on:
      kafka: {condition: service_healthy}

  reconciler:
    <<: *tailrace
    command: [reconciler, --config, /etc/tailrace/reconciler.properties]
    volumes:
      - ./deploy/docker:/etc/tailrace:ro
      - reconciler:/var/lib/tailrace
    depends_on:
      registry: {condition: service_healthy}

  connect:
    build: {context: ., target: connect}
    environment:
      KAFKA_HEAP_OPTS: -Xmx1g
    ports: ["127.0.0.1:${CONNECT_PORT:-8083}:8083"]
    # For examples/iceberg-sink.json, should you register it.
    volumes: ["lake:/data/lake"]
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO-, "http://127.0.0.1:8083/health"]
    depends_on:
      registry: {condition: service_healthy}

  # Registers the three sinks, and exits.
  connectors:
    image: curlimages/curl:8.11.1
    entrypoint: [sh, /register.sh]
    command: [/examples/postgres-sink.json, /examples/elasticsearch-sink.json, /examples/redis-mirror.json]
    environment:
      CONNECT: http://connect:8083
      REGISTRY: http://registry:8081
      POSTGRES: postgres:5432
      ELASTICSEARCH: elasticsearch:9200
      REDIS: redis:6379
    volumes:
      - ./deploy/docker/register.sh:/register.sh:ro
      - ./examples:/examples:ro
    depends_on:
      connect: {condition: service_healthy}
      postgres: {condition: service_healthy}
      elasticsearch: {condition: service_healthy}
      redis: {condition: service_healthy}

  postgres:
    image: postgres:17
    environment:
      POSTGRES_PASSWORD: change-me
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      # Over TCP, because the server that sets up a new database listens on its socket only.
      test: [CMD, pg_isready, -h, 127.0.0.1]

  elasticsearch:
    image: elasticsearch:8.19.12
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms512m -Xmx512m
    ports: ["127.0.0.1:${ELASTICSEARCH_PORT:-9200}:9200"]
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]
    healthcheck:
      <<: *health
      test: [CMD, curl, -fs, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow"]

  redis:
    image: redis:7
    command: [redis-server, --appendonly, "yes"]
    ports: ["127.0.0.1:${REDIS_PORT:-6379}:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      <<: *health
      test: [CMD, redis-cli, ping]

volumes:
  cassandra-config:
  cassandra:
  agent:
  kafka:
  reconciler:
  lake:
  postgres:
  elasticsearch:
  redis:
