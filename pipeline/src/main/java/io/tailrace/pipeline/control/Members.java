package io.tailrace.pipeline.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.pipeline.topics.VersionedJson;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;

/**
 * The ring, as the first reconciler task tells it to all. It comes before the {@link Progress} that it applies to.
 *
 * @param running see {@link Ring#running}
 */
public record Members(Set<UUID> nodes, Set<UUID> running) implements ControlRecord {
    public static final Members UNKNOWN = new Members(Set.of(), Set.of());

    static final String KIND = "members";

    static Members of(JsonNode json) {
        Set<UUID> nodes = NodeIds.read(json.required("nodes"));
        Set<UUID> running = new HashSet<>(nodes);
        running.removeAll(NodeIds.read(json.required("down")));
        return new Members(nodes, running);
    }

    @Override
    public String key() {
        return KIND;
    }

    @Override
    public byte[] value() {
        Set<UUID> down = new HashSet<>(nodes);
        down.removeAll(running);
        ObjectNode json = VersionedJson.object().put("kind", KIND);
        NodeIds.write(json.putArray("nodes"), nodes);
        NodeIds.write(json.putArray("down"), down);
        return VersionedJson.bytes(json);
    }
}
