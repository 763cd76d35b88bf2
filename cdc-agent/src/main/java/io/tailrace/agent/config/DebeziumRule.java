package io.tailrace.agent.config;

import java.util.List;
import java.util.Optional;

/**
 * Settings of Debezium's Cassandra agent that have no counterpart here. Tuning is ignored with a warning; what would
 * have changed the events or the login is refused. The settings reference prints this list.
 *
 * @param names whole names, or prefixes that end in *
 * @param accepted the values that ask for what the agent does anyway, and so pass in silence
 */
record DebeziumRule(List<String> names, List<String> accepted, boolean isRefused, String reason) {
    /** The first that matches applies. */
    static final List<DebeziumRule> ALL = List.of(
            refused("key.converter value.converter", "Events are always Avro, in Confluent's wire format.")
                    .unless("io.confluent.connect.avro.AvroConverter", "io.tailrace.avro.AvroConverter"),
            ignored("key.converter.schemas.enable value.converter.schemas.enable", "Avro always has a schema."),
            refused(
                    "key.converter.* value.converter.*",
                    "Of a converter's settings, only the registry's URL, login and TLS stores are read."),
            refused("decimal.handling.mode", "A decimal is always an exact VariableScaleDecimal.")
                    .unless("precise"),
            refused("varint.handling.mode", "A varint is always an exact VariableScaleDecimal."),
            refused("tombstones.on.delete", "Row topics always have tombstones, and change topics never.")
                    .unless("false"),
            refused("latest.commit.log.only", "Every segment in cdc_raw is published.")
                    .unless("false"),
            refused("commit.log.transfer.*", "Segments are deleted once Kafka has their changes, and not archived.")
                    .unless("io.debezium.connector.cassandra.BlackHoleCommitLogTransfer"),
            refused(
                    "topic.naming.strategy topic.delimiter sourceinfo.struct.maker",
                    "The names of topics and the fields of source are fixed."),
            refused(
                    "transforms transforms.* skipped.operations",
                    "The reconciler needs every change as it is. Transform and filter in the sink connector."),
            refused(
                    "cassandra.username cassandra.password cassandra.ssl.enabled cassandra.ssl.config.path",
                    "The login and TLS go in the file that cassandra.driver.config.file names."),
            refused(
                    "debezium.* quarkus.*",
                    "The agent does not run in Debezium Server. Give its settings without debezium.source."),
            ignored("commit.log.real.time.processing.enabled", "Segments are always read while they are written.")
                    .unless("true"),
            ignored("snapshot.consistency", "A snapshot reads this node's SSTables, and the replicas are merged."),
            ignored(
                    "cassandra.hosts cassandra.port",
                    "The node's address comes from cassandra.yaml, or from cassandra.contact.point."),
            ignored(
                    "name connector.name connector.class tasks.max cassandra.node.id cassandra.cluster.name",
                    "The agent takes its identity from its node."),
            ignored(
                    "max.queue.size max.queue.size.in.bytes max.batch.size num.of.change.event.queues"
                            + " event.order.guarantee.mode",
                    "One thread reads and sends. Tune its batches with kafka.producer.*."),
            ignored(
                    "offset.flush.interval.ms max.offset.flush.size",
                    "What Kafka has acknowledged is stored each second."),
            ignored(
                    "poll.interval.ms cdc.dir.poll.interval.ms commit.log.marked.complete.poll.interval.ms"
                            + " commit.log.relocation.dir.poll.interval.ms schema.refresh.interval.ms"
                            + " schema.poll.interval.ms snapshot.scan.interval.ms heartbeat.interval.ms",
                    "The agent looks for changes, tables and schemas at least once a second."),
            ignored("commit.log.post.processing.enabled", "Segments are deleted once Kafka has their changes.")
                    .unless("true"),
            ignored(
                            "commit.log.error.reprocessing.enabled",
                            "What cannot be published is parked, and tailrace parked replay sends it again.")
                    .unless("false"),
            ignored("tracing.enabled", "The agent makes no traces.").unless("false"));

    private static DebeziumRule refused(String names, String reason) {
        return new DebeziumRule(List.of(names.split(" ", -1)), List.of(), true, reason);
    }

    private static DebeziumRule ignored(String names, String reason) {
        return new DebeziumRule(List.of(names.split(" ", -1)), List.of(), false, reason);
    }

    private DebeziumRule unless(String... values) {
        return new DebeziumRule(names, List.of(values), isRefused, reason);
    }

    static Optional<DebeziumRule> of(String setting) {
        return ALL.stream()
                .filter(rule -> rule.names.stream().anyMatch(name -> covers(name, setting)))
                .findFirst();
    }

    private static boolean covers(String name, String setting) {
        return name.endsWith("*") ? setting.startsWith(name.substring(0, name.length() - 1)) : name.equals(setting);
    }

    boolean isOurBehaviour(String value) {
        return accepted.stream().anyMatch(value::equalsIgnoreCase);
    }
}
