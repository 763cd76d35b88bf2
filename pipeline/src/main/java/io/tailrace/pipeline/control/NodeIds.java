package io.tailrace.pipeline.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sets of host ids in control records. */
final class NodeIds {
    private NodeIds() {}

    static Set<UUID> read(JsonNode list) {
        return list.valueStream().map(id -> UUID.fromString(id.asText())).collect(Collectors.toUnmodifiableSet());
    }

    static void write(ArrayNode list, Set<UUID> nodes) {
        nodes.stream().sorted().forEach(node -> list.add(node.toString()));
    }

    /** The same for every node that sees the same ring. */
    static long digest(UUID node, Set<UUID> peers) {
        String all =
                Stream.concat(Stream.of(node), peers.stream()).sorted().toList().toString();
        return UUID.nameUUIDFromBytes(all.getBytes(UTF_8)).getMostSignificantBits();
    }
}
