package io.tailrace.admin.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.admin.kafka.ConsumerLag.Backlog;
import io.tailrace.admin.status.Status;
import io.tailrace.admin.status.Status.State;
import io.tailrace.pipeline.connect.ConnectClient.Plugin;
import io.tailrace.pipeline.connect.ConnectorInfo;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.NodeFacts;
import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.pipeline.topics.TopicNames;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.acl.AclOperation;
import org.junit.jupiter.api.Test;

/** The faults that a sandbox cannot have cheaply. */
class ChecksTest {
    private static final UUID ID = new UUID(0, 1);
    private static final List<Node> BROKERS = List.of(new Node(1, "a", 1), new Node(2, "b", 1), new Node(3, "c", 1));
    private static final Set<AclOperation> ALL = Set.of(AclOperation.values());
    private static final List<Plugin> PLUGINS =
            List.of(new Plugin("io.tailrace.avro.AvroConverter", "converter", "0.1.0"));

    private static void assertFindings(List<Finding> found, String... levelsAndWords) {
        assertThat(found).hasSize(levelsAndWords.length);
        for (int i = 0; i < levelsAndWords.length; i++) {
            String[] expected = levelsAndWords[i].split(" ", 2);
            assertThat(found.get(i).level()).as(found.get(i).problem()).hasToString(expected[0]);
            assertThat(found.get(i).problem()).contains(expected[1]);
        }
    }

    private static Status status(State agent, NodeFacts facts, State reconciler, Status.Snapshot... snapshots) {
        return new Status(
                "cdc",
                List.of(new Status.Node(ID, agent, agent == State.NO_AGENT ? null : 100L, 100L, null, 0, facts)),
                new Status.Reconciler(reconciler, 1, 0, Status.Completeness.UNKNOWN),
                List.of(),
                List.of(new Status.Table(
                        "k.t",
                        1,
                        List.of(snapshots),
                        0,
                        false,
                        0,
                        0,
                        Status.Completeness.UNKNOWN,
                        Backlog.NONE,
                        Map.of(),
                        Set.of(),
                        null)),
                0,
                List.of(),
                false,
                List.of());
    }

    @Test
    void aNodesSettingsAreJudgedFromItsHeartbeat() {
        assertFindings(StatusChecks.agents(
                status(State.IDLE, new NodeFacts("db", 0, 50, 100, 0, true, true, true, 0, 0), State.RUNNING)));
        assertFindings(
                StatusChecks.agents(status(
                        State.CDC_OFF,
                        new NodeFacts("db", 0, 85, 100, 9, false, false, false, 20_001, 0),
                        State.RUNNING)),
                "error cdc_enabled: false",
                "error 85% of",
                "warning in its spool",
                "warning cdc_block_writes",
                "warning cdc_on_repair_enabled",
                "warning up to 20 s");
        assertFindings(StatusChecks.agents(status(State.SILENT, null, State.RUNNING)), "error The source task");
        assertFindings(StatusChecks.agents(status(State.NO_AGENT, null, State.RUNNING)), "error has no agent");
        assertFindings(StatusChecks.agents(status(State.RUNNING, null, State.RUNNING)));
    }

    @Test
    void tablesAndStagesAreJudgedFromTheStatus() {
        Status.Snapshot notBegun = new Status.Snapshot(ID, "waiting", 0, "waiting for its agent to begin");
        Status.Snapshot failed = new Status.Snapshot(ID, "failed", 0, "stopped: no JMX");

        assertFindings(
                StatusChecks.tables(status(State.IDLE, null, State.RUNNING, notBegun, failed)),
                "warning not capturing k.t",
                "error no JMX");
        assertFindings(StatusChecks.tables(status(State.SILENT, null, State.RUNNING, notBegun)));
        assertFindings(StatusChecks.reconciler(status(State.IDLE, null, State.STOPPED)), "error No reconciler");
        assertFindings(StatusChecks.sinks(status(State.IDLE, null, State.RUNNING)), "warning No connector reads k.t");
    }

    @Test
    void whateverLeavesACopyWrongIsAnError() {
        Backlog none = Backlog.NONE;
        Status status = new Status(
                "cdc",
                List.of(new Status.Node(ID, State.IDLE, 100L, 100L, null, 0, null)),
                new Status.Reconciler(State.RUNNING, 1, 0, Status.Completeness.UNKNOWN),
                Stream.of(State.RUNNING, State.PAUSED, State.UNASSIGNED, State.NO_TOPICS, State.GONE)
                        .map(state -> new Status.Sink("a", state, 1, 0, Status.Completeness.UNKNOWN))
                        .toList(),
                List.of(
                        new Status.Table(
                                "k.t",
                                1,
                                List.of(),
                                0,
                                false,
                                0,
                                0,
                                Status.Completeness.UNKNOWN,
                                none,
                                Map.of(
                                        "a",
                                        new Status.Copy(
                                                none,
                                                new SinkNote(2, "A NUL.", "A lock.", "Wiped."),
                                                Status.Completeness.UNKNOWN)),
                                Set.of(),
                                null),
                        new Status.Table(
                                "k.off",
                                1,
                                List.of(),
                                0,
                                false,
                                0,
                                0,
                                Status.Completeness.UNKNOWN,
                                none,
                                Map.of(),
                                Set.of(),
                                new CaptureStop(CaptureStop.Kind.OFF, "It is off.")),
                        new Status.Table(
                                "k.masked",
                                1,
                                List.of(),
                                0,
                                false,
                                0,
                                0,
                                Status.Completeness.UNKNOWN,
                                none,
                                Map.of(),
                                Set.of(),
                                new CaptureStop(
                                        CaptureStop.Kind.IMPOSSIBLE,
                                        "k.masked cannot be captured. Its key is masked. Unmask it."))),
                0,
                List.of(),
                false,
                List.of());

        assertFindings(
                StatusChecks.errors(status),
                "error k.masked cannot be captured. Its key is masked.",
                "error is paused",
                "error no worker runs",
                "error reads no table",
                "error cannot write k.t: A lock.",
                "error 2 rows of k.t: A NUL.");
    }

    private static TopicDescription topic(
            String name, int partitions, int replicas, int inSync, Set<AclOperation> rights) {
        TopicPartitionInfo partition =
                new TopicPartitionInfo(0, BROKERS.get(0), BROKERS.subList(0, replicas), BROKERS.subList(0, inSync));
        return new TopicDescription(name, false, Collections.nCopies(partitions, partition), rights);
    }

    @Test
    void topicsAreJudgedByTheirKind() {
        TopicChecks checks = new TopicChecks(
                new TopicNames("cdc"),
                List.of(
                        topic("cdc-control", 4, 3, 3, Set.of(AclOperation.WRITE, AclOperation.DESCRIBE_CONFIGS)),
                        topic("cdc.k.fine", 4, 3, 2, ALL),
                        topic("cdc.k.wide", 2, 3, 1, Set.of(AclOperation.DESCRIBE)),
                        topic("cdc-rows.k.t", 2, 1, 1, Set.of())),
                Map.of(
                        "cdc-control",
                        Map.of("min.insync.replicas", "1"),
                        "cdc.k.fine",
                        Map.of("cleanup.policy", "delete", "retention.ms", "-1", "min.insync.replicas", "2"),
                        "cdc.k.wide",
                        Map.of("cleanup.policy", "compact", "min.insync.replicas", "2"),
                        "cdc-rows.k.t",
                        Map.of("cleanup.policy", "compact,delete")),
                3);

        assertFindings(
                checks.findings(),
                "error count of cdc.k.wide is below 4",
                "error loses changes in cdc.k.wide.",
                "error expire from cdc-rows.k.t.",
                "error writes to cdc.k.wide.",
                "warning part of cdc-rows.k.t.",
                "warning alone holds, in cdc-control.");
        assertFindings(checks.agentAcls(), "error permissions on cdc.k.wide.", "error may not read cdc-control");
    }

    private static List<Finding> check(List<Plugin> plugins, String... settings) {
        Map<String, String> config = new HashMap<>(Map.of(
                "topics.regex", "cdc-rows\\..*",
                "value.converter", "io.tailrace.avro.AvroConverter",
                "consumer.override.isolation.level", "read_committed",
                "consumer.override.metadata.max.age.ms", "5000",
                "errors.retry.timeout", "-1"));
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            config.compute(parts[0], (name, old) -> parts.length == 1 ? null : parts[1]);
        }

        return new ConnectChecks("cdc", Set.of("cdc.k.t", "cdc-rows.k.t"))
                .run(plugins, List.of(new ConnectorInfo("jdbc", "sink", config, "RUNNING", List.of("RUNNING"))));
    }

    @Test
    void anyonesSinkOfOurTopicsIsChecked() {
        assertFindings(check(PLUGINS));
        assertFindings(check(PLUGINS, "consumer.override.isolation.level"), "warning aborted transactions");
        assertFindings(
                check(PLUGINS, "consumer.override.isolation.level=read_uncommitted"), "error aborted transactions");
        assertFindings(check(PLUGINS, "consumer.override.isolation.level", "topics.regex=other"));
        assertFindings(check(PLUGINS, "topics.regex=cdc.*"), "warning reads cdc.k.t,");
        assertFindings(
                check(PLUGINS, "errors.retry.timeout", "consumer.override.metadata.max.age.ms"),
                "warning five minutes",
                "warning registry");
        assertFindings(
                check(PLUGINS, "transforms.a.type=io.tailrace.smt.Unwrap"), "error needs io.tailrace.smt.Unwrap");
        assertFindings(check(List.of()), "error none of Tailrace's", "error needs io.tailrace.avro");
    }

    @Test
    void theRemedyIsAMessagesLastSentence() {
        assertThat(Finding.error("It failed (No way. Sorry). Start it, or set a.b to c."))
                .isEqualTo(Finding.error("It failed (No way. Sorry).", "Start it, or set a.b to c."));
    }
}
