package io.tailrace.pipeline.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.pipeline.topics.VersionedJson;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A source's word on how far it has come, sent while it can reach its node. Times are the node's, in milliseconds. It goes to
 * the first partition alone, after Kafka has acknowledged the statuses that came before it.
 *
 * @param caughtUpTo Kafka has acknowledged all that the node logged before this time; 0 until the agent has first caught up
 *     after its start
 * @param ring a digest of the node and its peers
 * @param peers the cluster's other nodes, up or down; null where {@link PeerListTurns} has left them out
 * @param down those of the peers that this node sees as down
 * @param facts null from a source that has no {@code cdc_raw}, and from an earlier release
 */
public record Heartbeat(
        UUID node,
        long sentAt,
        long caughtUpTo,
        long ring,
        @Nullable Set<UUID> peers,
        Set<UUID> down,
        RecentWrites written,
        @Nullable NodeFacts facts)
        implements ControlRecord {
    /** Agents send one at each multiple of this on their clocks, so that a round of them arrives together. */
    public static final Duration PERIOD = Duration.ofMillis(500);

    /** Two keys, so that compaction keeps each node's last list of peers. */
    static final String KIND = "heartbeat";

    static final String BRIEF_KIND = "beat";

    public Heartbeat(UUID node, long sentAt, long caughtUpTo, Set<UUID> peers) {
        this(node, sentAt, caughtUpTo, peers, Set.of(), RecentWrites.UNKNOWN, null);
    }

    public Heartbeat(
            UUID node,
            long sentAt,
            long caughtUpTo,
            Set<UUID> peers,
            Set<UUID> down,
            RecentWrites written,
            @Nullable NodeFacts facts) {
        this(node, sentAt, caughtUpTo, NodeIds.digest(node, peers), peers, down, written, facts);
    }

    static Heartbeat of(JsonNode json) {
        UUID node = UUID.fromString(json.required("node").asText());
        Set<UUID> peers = json.has("peers") ? NodeIds.read(json.get("peers")) : null;
        return new Heartbeat(
                node,
                json.required("sent_at_ms").asLong(),
                json.required("caught_up_to_ms").asLong(),
                peers == null ? json.required("ring").asLong() : NodeIds.digest(node, peers),
                peers,
                NodeIds.read(json.path("down")),
                RecentWrites.in(json),
                json.path("facts").isObject() ? NodeFacts.of(json.path("facts")) : null);
    }

    Heartbeat withoutPeers() {
        return new Heartbeat(node, sentAt, caughtUpTo, ring, null, down, written, facts);
    }

    private String kind() {
        return peers == null ? BRIEF_KIND : KIND;
    }

    @Override
    public String key() {
        return kind() + "/" + node;
    }

    @Override
    public byte[] value() {
        ObjectNode json = VersionedJson.object()
                .put("kind", kind())
                .put("node", node.toString())
                .put("sent_at_ms", sentAt)
                .put("caught_up_to_ms", caughtUpTo);
        if (peers == null) {
            json.put("ring", ring);
        } else {
            NodeIds.write(json.putArray("peers"), peers);
        }
        if (!down.isEmpty()) {
            NodeIds.write(json.putArray("down"), down);
        }
        written.write(json);
        if (facts != null) {
            facts.write(json.putObject("facts"));
        }
        return VersionedJson.bytes(json);
    }

    @Override
    public List<ProducerRecord<byte[], byte[]>> records(TopicNames names, int partitions) {
        return ControlRecord.super.records(names, 1);
    }
}
